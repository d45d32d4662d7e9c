#pragma once

#include "declaration.h"

namespace tilewright {

struct PyrDown {
    static constexpr OpInfo info{.name = "pyr_down",
                                 .summary = "Blurs, and halves each side, rounding up.",
                                 .opencv = "pyrDown",
                                 .float_tolerance = 1e-6};
    static constexpr auto fields() { return std::tuple{}; }
};

struct PyrUp {
    static constexpr OpInfo info{.name = "pyr_up",
                                 .summary = "Doubles each side, and blurs.",
                                 .opencv = "pyrUp",
                                 .float_tolerance = 1e-6};
    static constexpr auto fields() { return std::tuple{}; }
};

} // namespace tilewright
