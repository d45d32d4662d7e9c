// A pair of any size, which is read and written a tile at a time.
#pragma once

#include "apps/stereo/matcher.h"
#include "apps/stereo/tiling.h"
#include "tilewright/stereo.h"

#include <functional>

namespace tilewright::stereo {

inline constexpr std::int64_t default_memory = 768 << 20;

struct Scene {
    int width = 0, height = 0;
    /// Of each image. NaN where it has none.
    std::array<float, 2> no_data{};
    /// What `read` and `results` take for each pixel of a tile.
    int bytes_a_pixel = 0;

    /// A rectangle of the left (0) or right (1) image. The view lasts until the next call of `read` or
    /// `results`.
    std::function<tw_view(int, const Rectangle &)> read;
    /// Where a rectangle's results go.
    std::function<Results(const Rectangle &)> results;
    /// They are complete, in the order of the context's stream.
    std::function<void(const Rectangle &)> written;
};

/// Throws UsageError for an option that is out of bounds.
void check_options(const tw_stereo_options &options);

/// The disparities that a reduced pair shows, with room for what is too small to show there.
Range find_range(tw_context &context, const Scene &scene, const tw_stereo_options &options);

struct Outcome {
    Range disparities;
    double matched; ///< The share of pixels that had a good match.
};

/// Throws Error if the pair has no texture or nothing matches.
Outcome match(tw_context &context, const Scene &scene, const tw_stereo_options &options);

} // namespace tilewright::stereo
