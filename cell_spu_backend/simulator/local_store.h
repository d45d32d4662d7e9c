// An SPE's local store, and who has a claim on each quadword of it.
#pragma once

#include "cell_spu_backend/isa/channels.h"
#include "cell_spu_backend/isa/instructions.h"

namespace tilewright::spu::simulator {

/// A set of claimants. The low 32 bits are the SPE's own tags, which keep their claims until it waits.
using Claimants = std::uint64_t;

inline constexpr int atomic_tag = mfc::tag_count; ///< Atomic commands have none, so this stands in.
inline constexpr int code_claimant = atomic_tag + 1;
inline constexpr int first_spe_claimant = code_claimant + 1; ///< Transfers in flight from each SPE.

constexpr Claimants bit(int index) {
    return Claimants{1} << index;
}

/// Bytes of a local store. One that starts within a quadword ends there too.
struct Span {
    std::uint32_t start, size;

    [[nodiscard]] std::uint32_t end() const { return start + size; }
    [[nodiscard]] bool overlaps(Span other) const {
        return size != 0 && other.size != 0 && start < other.end() && other.start < end();
    }
};

/// Zeroed memory is a local store with no claims.
struct LocalStore {
    static constexpr int quadwords = local_store_bytes / 16;

    void claim(Span span, int claimant, bool writes);
    void release(Span span, int claimant);
    void release_tag(int tag);

    alignas(16) std::array<std::uint8_t, local_store_bytes> bytes;
    std::array<Claimants, quadwords> writers;                ///< These forbid loads.
    std::array<Claimants, quadwords> users;                  ///< Writers and readers. These forbid stores.
    std::array<std::uint64_t, atomic_tag + 1> pages_of_tags; ///< Which 64ths each tag has claims in.
};

} // namespace tilewright::spu::simulator
