#include "cell_spu_backend/simulator/watchdog.h"

#include <algorithm>
#include <cstdio>

namespace tilewright::spu::simulator {
namespace {

Text activity(const Spe &spe) {
    if (spe.state != State::Blocked) {
        return text("loops and changes nothing");
    }
    switch (const std::uint32_t number = preferred(spe.code[(spe.pc - spe.text.start) / 4].immediate)) {
    case channel::signal_1:
    case channel::signal_2:
        return text("waits for signal %u", number - channel::signal_1 + 1);
    case channel::tag_status:
        return spe.mfc.update_requested ? text("waits for the tags %#x", spe.mfc.tag_mask)
                                        : text("waits for a tag status that it has not asked for");
    case channel::atomic_status:
        return text("waits for an atomic status");
    default:
        return text("waits for room in its queue");
    }
}

bool has_transfer_from_before(const Machine &machine, Cycle time) {
    for (const Spe *spe : machine.spes()) {
        for (std::uint32_t slots = spe->mfc.busy_slots; slots != 0; slots &= slots - 1) {
            if (spe->mfc.slots[std::countr_zero(slots)].issued < time) {
                return true;
            }
        }
    }
    return false;
}

bool has_returned(const Spe &spe) {
    const auto same = [](Quad a, Quad b) { return !any(a ^ b); };
    return spe.pc == spe.remembered_pc &&
           std::equal(spe.registers.begin(), spe.registers.begin() + register_count,
                      spe.remembered_registers.begin(), same);
}

} // namespace

void report_deadlock(Machine &machine) {
    machine.fail(TW_SPU_FAULT, "deadlock");
    auto &message = machine.job.error;
    char separator = ':';
    for (const Spe *spe : machine.spes()) {
        if (spe->state == State::Stopped) {
            continue;
        }
        const Text part = text("%c SPE %d at 0x%05x (%s) %s", separator, spe->index, spe->pc,
                               current_instruction(*spe).c_str(), activity(*spe).c_str());
        const std::size_t used = std::strlen(message);
        const bool fits = used + std::strlen(part.c_str()) + sizeof "; and more" <= sizeof message;
        std::snprintf(message + used, sizeof message - used, "%s", fits ? part.c_str() : "; and more");
        if (!fits) {
            return;
        }
        separator = ';';
    }
}

void Watchdog::start_round(Cycle now) {
    round_started_ = now;
    returned_ = 0;
}

void Watchdog::remember(const Machine &machine, Cycle now) {
    for (Spe *spe : machine.spes()) {
        spe->remembered_pc = spe->pc;
        spe->remembered_registers = spe->registers;
    }
    watching_ = true;
    patience_ *= 2;
    deadline_ = now + patience_;
    rounds_ = 0;
    start_round(now);
}

bool Watchdog::is_livelocked(Machine &machine, Cycle now) {
    if (machine.changed) {
        machine.changed = watching_ = false;
        patience_ = least_patience;
        deadline_ = now + patience_;
    } else if (now >= deadline_) {
        remember(machine, now);
    } else if (watching_ && !has_transfer_from_before(machine, round_started_)) {
        for (const Spe *spe : machine.spes()) {
            returned_ |= has_returned(*spe) ? bit(spe->index) : 0;
        }
        if (returned_ == bit(static_cast<int>(machine.spe_count)) - 1) {
            start_round(now);
            return ++rounds_ == rounds_needed;
        }
    }
    return false;
}

} // namespace tilewright::spu::simulator
