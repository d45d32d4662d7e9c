// What a command does. All its bytes move in its last cycle, which is as late as a program must allow for.
#include "cell_spu_backend/simulator/addresses.h"

#include <algorithm>

namespace tilewright::spu::simulator {
namespace {

/// Gives whether any byte changed. A job may declare the whole quadwords around its buffers, as DMA needs,
/// so the declared ranges do the work of AddressSanitizer here.
[[gnu::no_sanitize_address]] bool copy(std::uint8_t *to, const std::uint8_t *from, std::uint32_t size) {
    using Aliasing [[gnu::vector_size(16), gnu::may_alias]] = std::uint32_t;
    Quad difference{};
    for (std::uint32_t i = 0; i < size / 16; ++i) {
        const Quad value = reinterpret_cast<const Aliasing *>(from)[i];
        difference |= value ^ reinterpret_cast<Aliasing *>(to)[i];
        reinterpret_cast<Aliasing *>(to)[i] = value;
    }
    bool changed = any(difference);
    for (std::uint32_t i = 0; i < size % 16; ++i) {
        changed |= to[i] != from[i];
        to[i] = from[i];
    }
    return changed;
}

void cancel_reservations(const Machine &machine, const Piece &piece) {
    for (Spe *spe : machine.spes()) {
        const std::uint64_t line = spe->mfc.reserved_line;
        if (line < piece.address + piece.local.size && piece.address < line + mfc::line_bytes) {
            spe->mfc.has_reservation = false;
        }
    }
}

void move(Machine &machine, Spe &spe, const Command &command, const Piece &piece) {
    std::uint8_t *const local = &spe.store.bytes[piece.local.start];
    const Place place = locate(machine, piece.address);
    auto *far = as<std::uint8_t *>(piece.address);
    if (place.is_local_store()) {
        far = &place.spe->store.bytes[place.offset];
        if (!is_flag(command)) {
            place.spe->store.release({place.offset, piece.local.size}, first_spe_claimant + spe.index);
        }
    } else if (place.spe != nullptr) {
        Signal &signal = place.spe->mfc.signals[place.offset == signal_offsets[0] ? 0 : 1];
        const auto bits = static_cast<std::uint32_t>(signal.bits | tw_spu_load(local, 4));
        machine.changed |= !signal.pending || bits != signal.bits;
        signal = {true, bits, command.ready};
        return;
    } else if (!command.gets) {
        cancel_reservations(machine, piece);
    }
    machine.changed |= command.gets ? copy(local, far, piece.local.size) : copy(far, local, piece.local.size);
}

/// Sets the status and the reservation. False if nothing is to move.
bool settle_atomic(Mfc &mfc, const Command &command) {
    const std::uint64_t line = command.pieces[0].address;
    if (command.opcode == mfc::getllar) {
        mfc.atomic_status = mfc::getllar_done;
        mfc.has_reservation = true;
        mfc.reserved_line = line;
    } else if (command.opcode == mfc::putllc) {
        mfc.atomic_status = mfc.has_reservation && mfc.reserved_line == line ? 0 : mfc::putllc_failed;
        mfc.has_reservation = false;
    } else {
        mfc.atomic_status = mfc::putlluc_done;
    }
    return mfc.atomic_status != mfc::putllc_failed;
}

} // namespace

void complete_command(Machine &machine, Spe &spe, int slot) {
    Mfc &mfc = spe.mfc;
    const Command &command = mfc.slots[slot];
    if (slot != Mfc::atomic_slot || settle_atomic(mfc, command)) {
        for (int i = 0; i < command.piece_count; ++i) {
            move(machine, spe, command, command.pieces[i]);
        }
    }
    mfc.busy_slots &= ~bit(slot);
    --mfc.in_flight[command.tag];
    mfc.finished[command.tag] = command.ready;
    for (std::uint32_t slots = mfc.busy_slots; slots != 0; slots &= slots - 1) {
        if (Command &later = mfc.slots[std::countr_zero(slots)]; (later.blockers & bit(slot)) != 0) {
            later.blockers &= ~bit(slot);
            later.ready = std::max(later.ready, command.ready);
        }
    }
    if (command.bytes != 0) {
        machine.record({command.issued, command.ready, command.gets ? TW_SPU_GET : TW_SPU_PUT, spe.index,
                        slot == Mfc::atomic_slot ? -1 : command.tag, command.bytes});
    }
}

} // namespace tilewright::spu::simulator
