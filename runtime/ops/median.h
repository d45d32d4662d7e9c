#pragma once

#include "declaration.h"

namespace tilewright {

struct Median {
    int size = 3;

    static constexpr OpInfo info{
        .name = "median",
        .summary = "The median of a square window, with the border replicated. NaN is left out.",
        .opencv = "medianBlur",
        .float_tolerance = 0};
    static constexpr auto fields() {
        return std::tuple{field(&Median::size, "size", Domain::between(Domain::Kind::odd, 1, largest_window),
                                "Width and height of the window")};
    }
};

} // namespace tilewright
