// Checks a DMA command against every rule, claims its buffers and queues it. Nothing can go wrong after that.
#include "cell_spu_backend/simulator/addresses.h"

namespace tilewright::spu::simulator {
namespace {

bool orders_all_tags(int opcode) {
    return opcode == mfc::barrier || opcode == mfc::eieio || opcode == mfc::sync;
}

/// put, get or send_signal without its modifiers; any other command as it is.
int family(int opcode) {
    const int plain = opcode & ~(mfc::with_barrier | mfc::with_fence | mfc::with_list);
    const bool movable = plain == mfc::put || plain == mfc::get || plain == mfc::send_signal;
    return movable ? plain : opcode;
}

bool has(int opcode, int modifier) {
    return ((opcode - family(opcode)) & modifier) != 0;
}

/// Null if there is no such command.
const char *name_of(int opcode) {
    if (has(opcode, mfc::with_barrier) && has(opcode, mfc::with_fence)) {
        return nullptr;
    }
    switch (family(opcode)) {
    case mfc::put:
        return "put";
    case mfc::get:
        return "get";
    case mfc::send_signal:
        return has(opcode, mfc::with_list) ? nullptr : "signal";
    case mfc::getllar:
        return "getllar";
    case mfc::putllc:
        return "putllc";
    case mfc::putlluc:
        return "putlluc";
    default:
        return orders_all_tags(opcode) ? "barrier" : nullptr;
    }
}

/// The rule of size or alignment that a transfer breaks, or null.
const char *broken_rule(const Command &command, const Piece &piece) {
    const auto [local, size] = piece.local;
    if (size > mfc::largest_transfer || (size % 16 != 0 && (size > 8 || !std::has_single_bit(size)))) {
        return "the size must be 1, 2, 4, 8 or a multiple of 16 up to 16384";
    }
    if (family(command.opcode) == mfc::send_signal && size != 4) {
        return "a signal has 4 bytes";
    }
    if (command.tag == atomic_tag && (local | piece.address) % mfc::line_bytes != 0) {
        return "both addresses must be multiples of 128";
    }
    if (size >= 16 && (local | piece.address) % 16 != 0) {
        return "both addresses must be multiples of 16";
    }
    if (size < 16 && (local % size != 0 || (local ^ piece.address) % 16 != 0)) {
        return "both addresses must be multiples of the size, with the same low 4 bits";
    }
    if (std::uint64_t{local} + size > local_store_bytes) {
        return "it runs past the end of the local store";
    }
    if (command.is_list && (piece.address >> 32) != ((piece.address + size - 1) >> 32)) {
        return "a list cannot cross a multiple of 4 GiB";
    }
    return nullptr;
}

class Issuer {
public:
    Issuer(Machine &machine, Spe &spe, Command &command) : machine_(machine), spe_(spe), command_(command) {}

    /// Fills in the command's pieces from the channels.
    bool gather() {
        const Mfc &mfc = spe_.mfc;
        command_.local = {mfc.local_address, 0};
        if (orders_all_tags(command_.opcode)) {
            return true;
        }
        const std::uint64_t high = std::uint64_t{mfc.address_high} << 32;
        if (command_.is_list) {
            return gather_list({mfc.address_low, mfc.size}, high) && claim_own();
        }
        command_.local.size = command_.tag == atomic_tag ? mfc::line_bytes : mfc.size;
        return add({command_.local, high | mfc.address_low}) && claim_own();
    }

private:
    bool gather_list(Span list, std::uint64_t high) {
        if ((list.start | list.size) % 8 != 0 || list.size > 8 * mfc::longest_list ||
            std::uint64_t{list.start} + list.size > local_store_bytes) {
            return machine_.fault(spe_,
                                  "illegal list of %u bytes at 0x%05x: it must lie in the local store at a "
                                  "multiple of 8, and have up to 2048 elements of 8 bytes",
                                  list.size, list.start);
        }
        // A list needs only 8-byte alignment, and a span must start its quadword.
        const Span quadwords{list.start & ~15U, list.size == 0 ? 0 : list.size + (list.start & 15)};
        if (!is_free(spe_, quadwords, false, ~Claimants{0}, "reads its list at")) {
            return false;
        }
        spe_.store.claim(quadwords, command_.tag, false);

        const std::uint32_t misalignment = command_.local.start & 15;
        command_.local.start -= misalignment;
        for (element_ = 0; 8 * element_ < list.size; ++element_) {
            const std::uint64_t entry = tw_spu_load(&spe_.store.bytes[list.start + (8 * element_)], 8);
            const auto low = static_cast<std::uint32_t>(entry);
            const std::uint32_t size = (entry >> 32) & 0xffff;
            const std::uint32_t unaligned = element_ == 0 ? misalignment : 0;
            const Piece piece{{command_.local.end() + (size < 16 ? low & 15 : unaligned), size}, high | low};
            if ((entry >> 63) != 0) {
                return illegal(piece, "the stall-and-notify flag is not simulated");
            }
            if (!add(piece)) {
                return false;
            }
            command_.local.size += (size + 15) & ~15U;
        }
        return true;
    }

    bool illegal(const Piece &piece, const char *reason) {
        const Text element = command_.is_list ? text(" (list element %u)", element_) : Text{};
        return machine_.fault(spe_, "illegal %s%s of %u bytes between 0x%05x and %#lx: %s",
                              name_of(command_.opcode), element.c_str(), piece.local.size, piece.local.start,
                              piece.address, reason);
    }

    bool add(const Piece &piece) {
        if (piece.local.size == 0) {
            return true;
        }
        if (const char *rule = broken_rule(command_, piece)) {
            return illegal(piece, rule);
        }
        command_.pieces[command_.piece_count++] = piece;
        command_.bytes += piece.local.size;
        const Place place = locate(machine_, piece.address);
        return place.spe != nullptr ? reach_spe(piece, place) : reach_memory(piece);
    }

    bool reach_memory(const Piece &piece) {
        const std::uint64_t found = declared_bytes(machine_, piece.address, piece.local.size, !command_.gets);
        return found == piece.local.size ||
               illegal(piece, text("%#lx is outside the ranges that the job may %s", piece.address + found,
                                   command_.gets ? "read" : "write")
                                  .c_str());
    }

    bool reach_spe(const Piece &piece, Place place) {
        Spe &other = *place.spe;
        const Span span{place.offset, piece.local.size};
        if (command_.tag == atomic_tag) {
            return illegal(piece, "atomic commands are only for main memory");
        }
        if (span.end() > local_store_bytes) {
            const bool signal = span.start == signal_offsets[0] || span.start == signal_offsets[1];
            return (signal && !command_.gets) ||
                   illegal(piece, text("it is neither within the local store of SPE %d nor a signal to it",
                                       other.index)
                                      .c_str());
        }
        const char *access = command_.gets ? "transfers from" : "transfers to";
        if (is_flag(command_)) {
            return is_free(other, span, !command_.gets, bit(code_claimant), access);
        }
        // The other SPE may have signalled with a fence and not yet waited, so only tags in flight count.
        Claimants rivals = ~(bit(code_claimant) - 1) & ~bit(first_spe_claimant + spe_.index);
        for (std::uint32_t slots = &other == &spe_ ? 0 : other.mfc.busy_slots; slots != 0;
             slots &= slots - 1) {
            const Command &theirs = other.mfc.slots[std::countr_zero(slots)];
            rivals |= theirs.local.overlaps(span) && (theirs.gets || !command_.gets) ? bit(theirs.tag) : 0;
        }
        if (!is_free(other, span, !command_.gets, rivals, access)) {
            return false;
        }
        other.store.claim(span, first_spe_claimant + spe_.index, !command_.gets);
        return true;
    }

    bool claim_own() {
        const Mfc &mfc = spe_.mfc;
        const bool fenced = has(command_.opcode, mfc::with_barrier | mfc::with_fence);
        Claimants earlier =
            mfc.ordered_tags | (bit(command_.tag) & (fenced ? ~Claimants{0} : mfc.barred_tags));
        earlier = command_.tag == atomic_tag ? 0 : earlier;
        if (command_.gets && command_.local.size < 16 && command_.bytes != 0) {
            // Small gets may fill different bytes of one quadword.
            earlier |= spe_.store.writers[command_.local.start / 16] & (bit(atomic_tag) - 1);
        }
        const char *access = command_.gets ? "transfers to" : "transfers from";
        if (!is_free(spe_, command_.local, command_.gets, ~earlier, access)) {
            return false;
        }
        spe_.store.claim(command_.local, command_.tag, command_.gets);
        return true;
    }

    /// Faults if any of `rivals` has a claim that forbids the access.
    bool is_free(const Spe &owner, Span span, bool writes, Claimants rivals, const char *access) {
        const auto &claims = writes ? owner.store.users : owner.store.writers;
        for (std::uint32_t at = span.start; at < span.end(); at += 16) {
            if (const Claimants found = claims[at / 16] & rivals; found != 0) {
                return machine_.conflict(spe_, access, owner, at, found);
            }
        }
        return true;
    }

    Machine &machine_;
    Spe &spe_;
    Command &command_;
    std::uint32_t element_ = 0;
};

std::uint32_t blockers_of(const Mfc &mfc, const Command &command) {
    std::uint32_t blockers = 0;
    for (std::uint32_t slots = mfc.busy_slots & Mfc::queue_slots; slots != 0; slots &= slots - 1) {
        const Command &earlier = mfc.slots[std::countr_zero(slots)];
        const bool within_tag = has(earlier.opcode, mfc::with_barrier) ||
                                has(command.opcode, mfc::with_barrier | mfc::with_fence);
        if (orders_all_tags(earlier.opcode) || orders_all_tags(command.opcode) ||
            (within_tag && earlier.tag == command.tag)) {
            blockers |= slots & -slots;
        }
    }
    return blockers;
}

} // namespace

bool issue_command(Machine &machine, Spe &spe, int slot, std::uint32_t opcode, Cycle now) {
    Mfc &mfc = spe.mfc;
    const bool atomic = slot == Mfc::atomic_slot;
    Command &command = mfc.slots[slot];
    command.opcode = static_cast<int>(opcode);
    if (name_of(command.opcode) == nullptr) {
        return machine.fault(spe, "illegal DMA command %#x", opcode);
    }
    if (!atomic && mfc.tag >= mfc::tag_count) {
        return machine.fault(spe, "illegal tag %u: tags are from 0 to 31", mfc.tag);
    }
    command.tag = atomic ? atomic_tag : static_cast<int>(mfc.tag);
    command.gets = family(command.opcode) == mfc::get || command.opcode == mfc::getllar;
    command.is_list = has(command.opcode, mfc::with_list);
    command.bytes = command.offset = 0;
    command.piece_count = command.piece = 0;
    if (!Issuer(machine, spe, command).gather()) {
        return false;
    }
    command.blockers = atomic ? 0 : blockers_of(mfc, command);
    command.issued = now;
    command.ready = now + dma_start_cycles;

    mfc.barred_tags |= has(command.opcode, mfc::with_barrier) ? bit(command.tag) : 0;
    mfc.ordered_tags |= orders_all_tags(command.opcode) ? mfc.unwaited_tags & ~bit(atomic_tag) : 0;
    mfc.unwaited_tags |= bit(command.tag);
    ++mfc.in_flight[command.tag];
    mfc.busy_slots |= bit(slot);
    plan_next_event(mfc);
    ++spe.stats.dma_commands;
    spe.stats.dma_bytes += command.bytes;
    return true;
}

} // namespace tilewright::spu::simulator
