// The state of an SPE's memory flow controller. Zeroed memory is an idle one.
#pragma once

#include "cell_spu_backend/simulator/local_store.h"

namespace tilewright::spu::simulator {

using Cycle = std::uint64_t;
inline constexpr Cycle never = ~Cycle{0};

/// From a command's issue until its first line can move.
inline constexpr Cycle dma_start_cycles = 128;
/// What a line, or any part of one, takes of main memory and of a port: 25.6 GB/s each.
inline constexpr Cycle line_cycles = 16;
/// The same for the bus, which carries 204.8 GB/s in all.
inline constexpr Cycle bus_line_cycles = 2;
/// From a command's last line until it is complete. A small transfer thus takes 320 cycles, or 100 ns.
inline constexpr Cycle dma_finish_cycles = 176;

/// One transfer: a whole command, or an element of its list.
struct Piece {
    Span local;
    std::uint64_t address;
};

struct Command {
    int opcode, tag;
    bool gets, is_list;
    Span local; ///< All that it may touch of its own local store.
    std::uint32_t bytes;
    int piece_count;

    std::uint32_t blockers; ///< The slots of the commands that must complete first.
    int piece;              ///< Where its next line is. Once this is `piece_count`, it is finishing.
    std::uint32_t offset;
    Cycle issued;
    Cycle ready; ///< When its next line may move, or when it completes.

    std::array<Piece, mfc::longest_list> pieces; ///< Those that are not empty.
};

struct Signal {
    bool pending;
    std::uint32_t bits;
    Cycle arrived;
};

struct Mfc {
    static constexpr int atomic_slot = mfc::queue_depth;
    static constexpr std::uint32_t queue_slots = (1U << mfc::queue_depth) - 1;

    // What the SPU has written to the channels.
    std::uint32_t local_address, address_high, address_low, size, tag, tag_mask, tag_update;
    bool update_requested;

    std::uint32_t busy_slots;
    std::array<int, atomic_tag + 1> in_flight;  ///< The commands of each tag.
    std::array<Cycle, atomic_tag + 1> finished; ///< When the last of them completed.
    Claimants unwaited_tags;
    Claimants barred_tags;  ///< A barrier orders later commands of the same tag after these.
    Claimants ordered_tags; ///< A barrier orders all later commands after these.

    std::uint32_t atomic_status;
    bool has_reservation;
    std::uint64_t reserved_line;
    std::array<Signal, 2> signals;

    // Each pair is for outward and inward traffic.
    std::array<Cycle, 2> engine_free, port_free;
    int next_slot; ///< If any is busy: the command that acts next, and when.
    Cycle next_event;

    std::array<Command, mfc::queue_depth + 1> slots;
};

} // namespace tilewright::spu::simulator
