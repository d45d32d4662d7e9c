#pragma once

#include "declaration.h"

namespace tilewright {

struct Gaussian {
    int size = 0;
    double sigma = 0;
    tw_border border = TW_REFLECT101;
    double border_value = 0;

    static constexpr OpInfo info{.name = "gaussian",
                                 .summary = "Gaussian blur. Give size, sigma or both.",
                                 .opencv = "GaussianBlur",
                                 .float_tolerance = 1e-5};
    static constexpr auto fields() {
        using enum Domain::Kind;
        return std::tuple_cat(
            std::tuple{field(&Gaussian::size, "size", Domain::between(odd_or_zero, 0, largest_window),
                             "Width and height of the kernel; 0 follows from sigma"),
                       field(&Gaussian::sigma, "sigma", Domain::between(real, 0, 2000),
                             "Standard deviation in pixels; 0 follows from size")},
            border_fields<Gaussian>());
    }
};

} // namespace tilewright
