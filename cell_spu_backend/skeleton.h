// Skeletons place stages on SPEs, as in farm(4, pipe(seq("erode"), seq("dilate"))). None changes a result.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tilewright::spu {

/// The default is everything fused, and farmed over all SPEs.
struct Skeleton {
    enum class Kind : std::uint8_t { seq, pipe, farm };

    Kind kind = Kind::farm;
    int workers = 0;                 ///< Of a farm. 0: as many as the call has SPEs for.
    std::vector<std::string> stages; ///< Of a seq.
    std::vector<Skeleton> parts;
};

/// One SPE computes these stages tile by tile, and those that they need unless an earlier seq has them. The
/// last seq also takes what is left.
template <typename... Names>
Skeleton seq(const Names &...stages) {
    return {.kind = Skeleton::Kind::seq, .stages = {stages...}};
}

/// Each part passes its tiles to the later ones, from local store to local store.
template <typename... Parts>
Skeleton pipe(const Skeleton &first, const Parts &...rest) {
    return {.kind = Skeleton::Kind::pipe, .parts = {first, rest...}};
}

/// Copies of `worker` share the tiles.
inline Skeleton farm(int workers, const Skeleton &worker) {
    return {.kind = Skeleton::Kind::farm, .workers = workers, .parts = {worker}};
}

inline Skeleton farm(const Skeleton &worker) {
    return farm(0, worker);
}

/// The same as text, with no quotes around names. Throws UsageError.
Skeleton parse_skeleton(std::string_view text);
std::string to_text(const Skeleton &skeleton);

/// Any skeleton is some teams, each of which is one pipe of farms.
struct Teams {
    struct Segment {
        std::vector<std::string> stages;
        int workers = 1;
    };

    int count = 0; ///< 0: as many as the call has SPEs for.
    std::vector<Segment> segments;
};

/// Throws UsageError if no Cell has the SPEs for it, or if it names a stage twice.
Teams flatten(const Skeleton &skeleton);

} // namespace tilewright::spu
