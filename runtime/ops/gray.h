#pragma once

#include "declaration.h"

namespace tilewright {

struct Gray {
    bool bgr = false;

    static constexpr OpInfo info{.name = "gray",
                                 .summary =
                                     "The luma of RGB. Alpha is dropped, and a gray image passes through.",
                                 .opencv = "cvtColor(RGB2GRAY)",
                                 .float_tolerance = 1e-6};
    static constexpr auto fields() {
        return std::tuple{field(&Gray::bgr, "bgr", Domain::one_of(truth_names),
                                "The channels are in OpenCV's order, blue first")};
    }
};

} // namespace tilewright
