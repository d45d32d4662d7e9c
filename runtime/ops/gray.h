#pragma once

#include "runtime/ops/declaration.h"

namespace tilewright {

struct Gray {
    static constexpr OpInfo info{.name = "gray",
                                 .summary =
                                     "The luma of RGB. Alpha is dropped, and a gray image passes through.",
                                 .opencv = "cvtColor(RGB2GRAY)",
                                 .float_tolerance = 1e-6};
    static constexpr auto fields() { return std::tuple{}; }
};

} // namespace tilewright
