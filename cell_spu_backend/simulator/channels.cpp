// rdch, wrch and rchcnt. Transfers run a little ahead of the SPEs, so each fact comes with its time.
#include "cell_spu_backend/simulator/machine.h"

#include <algorithm>

namespace tilewright::spu::simulator {
namespace {

Cycle tag_finished(const Mfc &mfc, int tag) {
    return mfc.in_flight[tag] == 0 ? mfc.finished[tag] : never;
}

Cycle tag_status_ready(const Mfc &mfc) {
    if (!mfc.update_requested || mfc.tag_update == mfc::update_now) {
        return mfc.update_requested ? 0 : never;
    }
    Cycle first = never;
    Cycle last = 0;
    for (std::uint32_t tags = mfc.tag_mask; tags != 0; tags &= tags - 1) {
        const Cycle finished = tag_finished(mfc, std::countr_zero(tags));
        first = std::min(first, finished);
        last = std::max(last, finished);
    }
    return mfc.tag_update == mfc::update_any ? first : last;
}

Cycle slot_freed(const Mfc &mfc, int slot) {
    return (mfc.busy_slots & bit(slot)) == 0 ? mfc.slots[slot].ready : never;
}

/// Where a command goes: the slot that was freed first, or the one for atomic commands.
int slot_for(const Mfc &mfc, std::uint32_t opcode) {
    if (opcode == mfc::getllar || opcode == mfc::putllc || opcode == mfc::putlluc) {
        return Mfc::atomic_slot;
    }
    int best = 0;
    for (int slot = 1; slot < mfc::queue_depth; ++slot) {
        best = slot_freed(mfc, slot) < slot_freed(mfc, best) ? slot : best;
    }
    return best;
}

/// When a channel that is read has its value.
Cycle readable(const Mfc &mfc, std::uint32_t number) {
    switch (number) {
    case channel::signal_1:
    case channel::signal_2: {
        const Signal &signal = mfc.signals[number - channel::signal_1];
        return signal.pending ? signal.arrived : never;
    }
    case channel::tag_status:
        return tag_status_ready(mfc);
    case channel::atomic_status:
        return (mfc.unwaited_tags & bit(atomic_tag)) != 0 ? tag_finished(mfc, atomic_tag) : never;
    default:
        return 0;
    }
}

bool is_signal(std::uint32_t number) {
    return number == channel::signal_1 || number == channel::signal_2;
}

bool is_for_reading(std::uint32_t number) {
    return is_signal(number) || number == channel::read_tag_mask || number == channel::tag_status ||
           number == channel::atomic_status;
}

bool is_for_writing(std::uint32_t number) {
    return number >= channel::local_address && number <= channel::tag_update;
}

/// False if the time is not known yet.
bool wait_until(const Machine &machine, Spe &spe, Cycle ready, bool for_signal, Cycle &now) {
    if (ready == never) {
        return false;
    }
    if (const Cycle start = std::max(now, spe.cycle); ready > start) {
        (for_signal ? spe.stats.signal_stall_cycles : spe.stats.dma_stall_cycles) += ready - start;
        machine.record_compute(spe, start);
        machine.record({start, ready, for_signal ? TW_SPU_SIGNAL_WAIT : TW_SPU_DMA_WAIT, spe.index});
        spe.computing_since = ready;
    }
    now = std::max(now, ready);
    return true;
}

/// The program has learnt that a tag's commands are complete.
void acknowledge(Spe &spe, int tag) {
    spe.store.release_tag(tag);
    spe.mfc.unwaited_tags &= ~bit(tag);
    spe.mfc.barred_tags &= ~bit(tag);
    spe.mfc.ordered_tags &= ~bit(tag);
}

std::uint32_t read(Spe &spe, std::uint32_t number, Cycle now) {
    Mfc &mfc = spe.mfc;
    if (is_signal(number)) {
        Signal &signal = mfc.signals[number - channel::signal_1];
        const std::uint32_t bits = signal.bits;
        signal = {};
        return bits;
    }
    if (number == channel::atomic_status) {
        acknowledge(spe, atomic_tag);
        return mfc.atomic_status;
    }
    if (number == channel::read_tag_mask) {
        return mfc.tag_mask;
    }
    mfc.update_requested = false;
    std::uint32_t complete = 0;
    for (std::uint32_t tags = mfc.tag_mask; tags != 0; tags &= tags - 1) {
        if (const int tag = std::countr_zero(tags); tag_finished(mfc, tag) <= now) {
            complete |= bit(tag);
            acknowledge(spe, tag);
        }
    }
    return complete;
}

bool write(Machine &machine, Spe &spe, std::uint32_t number, std::uint32_t value, Cycle &now) {
    Mfc &mfc = spe.mfc;
    if (number == channel::command) {
        const std::uint32_t opcode = value & 0xffff; // The rest names classes of bus traffic.
        const int slot = slot_for(mfc, opcode);
        if (slot == Mfc::atomic_slot && (mfc.unwaited_tags & bit(atomic_tag)) != 0) {
            return machine.fault(spe, "an atomic command follows one whose status has not been read");
        }
        return wait_until(machine, spe, slot_freed(mfc, slot), false, now) &&
               issue_command(machine, spe, slot, opcode, now);
    }
    if (number == channel::tag_update) {
        mfc.tag_update = value;
        mfc.update_requested = true;
        return value <= mfc::update_all ||
               machine.fault(spe, "the tag update mode %u is not 0, 1 or 2", value);
    }
    const std::array parameters{&mfc.local_address, &mfc.address_high, &mfc.address_low, &mfc.size, &mfc.tag};
    *(number == channel::tag_mask ? &mfc.tag_mask : parameters[number - channel::local_address]) = value;
    return true;
}

std::uint32_t count(const Mfc &mfc, std::uint32_t number, Cycle now) {
    if (number != channel::command) {
        return readable(mfc, number) <= now ? 1 : 0;
    }
    std::uint32_t room = 0;
    for (int slot = 0; slot < mfc::queue_depth; ++slot) {
        room += slot_freed(mfc, slot) <= now ? 1 : 0;
    }
    return room;
}

} // namespace

bool use_channel(Machine &machine, Spe &spe, Op op, std::uint32_t channel, std::uint32_t &value, Cycle &now) {
    if (!is_for_reading(channel) && !is_for_writing(channel)) {
        return machine.fault(spe, "channel %u is not simulated", channel);
    }
    if (op == Op::rchcnt) {
        value = count(spe.mfc, channel, now);
        return true;
    }
    if (is_for_writing(channel) != (op == Op::wrch)) {
        return machine.fault(spe, "channel %u cannot be %s", channel, op == Op::wrch ? "written" : "read");
    }
    if (op == Op::wrch) {
        return write(machine, spe, channel, value, now);
    }
    if (!wait_until(machine, spe, readable(spe.mfc, channel), is_signal(channel), now)) {
        return false;
    }
    value = read(spe, channel, now);
    return true;
}

} // namespace tilewright::spu::simulator
