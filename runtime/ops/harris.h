#pragma once

#include "declaration.h"

namespace tilewright {

struct Harris {
    int block = 2;
    int aperture = 3;
    double k = 0.04;
    tw_border border = TW_REFLECT101;

    static constexpr OpInfo info{.name = "harris",
                                 .summary = "The Harris corner response of each channel, as f32.",
                                 .opencv = "cornerHarris",
                                 .float_tolerance = 1e-5};
    static constexpr auto fields() {
        using enum Domain::Kind;
        return std::tuple{
            field(&Harris::block, "block", Domain::between(integer, 1, largest_window),
                  "Width and height of the neighbourhood"),
            field(&Harris::aperture, "aperture", Domain::between(odd, -1, 31), "Size of the Sobel kernel"),
            field(&Harris::k, "k", Domain::any(), "The weight of the trace, which rejects edges"),
            field(&Harris::border, "border", Domain::one_of(border_names),
                  "What lies beyond the edge; a constant is 0")};
    }
};

} // namespace tilewright
