#pragma once

#include "declaration.h"

namespace tilewright {

struct Threshold {
    double value = 0;
    double max = 255;

    static constexpr OpInfo info{.name = "threshold",
                                 .summary = "max where a sample is above value, and 0 elsewhere.",
                                 .opencv = "threshold(THRESH_BINARY)",
                                 .float_tolerance = 0};
    static constexpr auto fields() {
        return std::tuple{
            required_field(&Threshold::value, "value", Domain::any(), "The level to exceed"),
            field(&Threshold::max, "max", Domain::any(), "The result above it, saturated to the type")};
    }
};

} // namespace tilewright
