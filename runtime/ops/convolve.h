#pragma once

#include "declaration.h"

namespace tilewright {

struct Convolve {
    tw_view kernel{};
    tw_border border = TW_REFLECT101;
    double border_value = 0;

    static constexpr OpInfo info{.name = "convolve",
                                 .summary = "A weighted sum of each window, saturated to the input's type. "
                                            "As in OpenCV, the kernel is not flipped.",
                                 .opencv = "filter2D",
                                 .float_tolerance = 1e-5};
    static constexpr auto fields() {
        return std::tuple_cat(
            std::tuple{required_field(&Convolve::kernel, "kernel", Domain::of_kind(Domain::Kind::weights),
                                      "The weights, centred on (width / 2, height / 2)")},
            border_fields<Convolve>());
    }
};

} // namespace tilewright
