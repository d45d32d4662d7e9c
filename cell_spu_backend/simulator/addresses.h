// What lies at an effective address.
#pragma once

#include "cell_spu_backend/simulator/machine.h"

namespace tilewright::spu::simulator {

/// Each SPE has a window of addresses that no host pointer can have, with its local store first.
inline constexpr std::uint64_t first_window = 0x5350'0000'0000'0000;
inline constexpr std::uint32_t window_bytes = 1 << 20;
inline constexpr std::array<std::uint32_t, 2> signal_offsets{0x5400c, 0x5c00c};

struct Place {
    Spe *spe;             ///< Null for main memory.
    std::uint32_t offset; ///< Within the SPE's window.

    [[nodiscard]] bool is_local_store() const { return spe != nullptr && offset < local_store_bytes; }
};

inline Place locate(const Machine &machine, std::uint64_t address) {
    const std::uint64_t window = (address - first_window) / window_bytes;
    return {window < machine.spe_count ? machine.all_spes[window] : nullptr,
            static_cast<std::uint32_t>(address % window_bytes)};
}

/// A program may poll for this many bytes or fewer, so such a transfer makes no claim on another SPE.
inline constexpr std::uint32_t flag_bytes = 16;

inline bool is_flag(const Command &command) {
    return !command.is_list && command.bytes <= flag_bytes;
}

/// How many of the `size` bytes from `address` the job has declared, counting up to the first that it has
/// not.
std::uint64_t declared_bytes(Machine &machine, std::uint64_t address, std::uint64_t size, bool writing);

/// Checks the job's ranges.
bool check_ranges(Machine &machine);

} // namespace tilewright::spu::simulator
