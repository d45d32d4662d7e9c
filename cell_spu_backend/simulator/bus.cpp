// When transfers happen. Each MFC moves one line at a time each way, taking its commands in turn, and a line
// queues for its source, its destination and the bus.
#include "cell_spu_backend/simulator/addresses.h"

#include <algorithm>

namespace tilewright::spu::simulator {
namespace {

constexpr std::size_t way(bool inward) {
    return inward ? 1 : 0;
}

bool is_finishing(const Command &command) {
    return command.piece == command.piece_count;
}

/// Gives the time at which the resource is free again.
Cycle occupy(Cycle &free, Cycle now, Cycle duration) {
    free = std::max(free, now) + duration;
    return free;
}

void move_line(Machine &machine, Mfc &mfc, Command &command, Cycle now) {
    const Piece &piece = command.pieces[command.piece];
    const std::uint64_t address = piece.address + command.offset;
    Spe *const other = locate(machine, address).spe;
    Cycle &far_end = other != nullptr ? other->mfc.port_free[way(!command.gets)] : machine.memory_free;
    const Cycle moved = std::max({occupy(far_end, now, line_cycles),
                                  occupy(mfc.port_free[way(command.gets)], now, line_cycles),
                                  occupy(machine.bus_free, now, bus_line_cycles)});
    mfc.engine_free[way(command.gets)] = moved;

    command.offset += mfc::line_bytes - (address % mfc::line_bytes);
    if (command.offset >= piece.local.size) {
        command.offset = 0;
        ++command.piece;
    }
    command.ready = moved + (is_finishing(command) ? dma_finish_cycles : 0);
}

} // namespace

void plan_next_event(Mfc &mfc) {
    mfc.next_event = never;
    for (std::uint32_t slots = mfc.busy_slots; slots != 0; slots &= slots - 1) {
        const int slot = std::countr_zero(slots);
        const Command &command = mfc.slots[slot];
        if (command.blockers != 0) {
            continue;
        }
        const Cycle time =
            std::max(command.ready, is_finishing(command) ? 0 : mfc.engine_free[way(command.gets)]);
        if (time < mfc.next_event ||
            (time == mfc.next_event && command.ready < mfc.slots[mfc.next_slot].ready)) {
            mfc.next_event = time;
            mfc.next_slot = slot;
        }
    }
}

Cycle advance_transfers(Machine &machine, Cycle horizon) {
    while (true) {
        Spe *first = nullptr;
        Cycle now = never;
        for (Spe *spe : machine.spes()) {
            if (spe->mfc.busy_slots != 0 && spe->mfc.next_event < now) {
                first = spe;
                now = spe->mfc.next_event;
            }
        }
        if (first == nullptr || now >= horizon) {
            return now;
        }
        Mfc &mfc = first->mfc;
        if (Command &command = mfc.slots[mfc.next_slot]; is_finishing(command)) {
            complete_command(machine, *first, mfc.next_slot);
        } else {
            move_line(machine, mfc, command, now);
        }
        plan_next_event(mfc);
    }
}

} // namespace tilewright::spu::simulator
