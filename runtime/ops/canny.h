#pragma once

#include "declaration.h"

namespace tilewright {

struct Canny {
    double low = 0;
    double high = 0;
    int aperture = 3;
    bool l2 = false;

    static constexpr OpInfo info{.name = "canny",
                                 .summary = "Thin edges, as one u8 channel of 0 and 255.",
                                 .opencv = "Canny",
                                 .float_tolerance = 1e-5};
    static constexpr auto fields() {
        return std::tuple{
            required_field(&Canny::low, "low", Domain::any(), "A gradient above this continues an edge"),
            required_field(&Canny::high, "high", Domain::any(), "A gradient above this starts an edge"),
            field(&Canny::aperture, "aperture", Domain::between(Domain::Kind::odd, 3, 7),
                  "Size of the Sobel kernel"),
            field(&Canny::l2, "l2", Domain::one_of(truth_names),
                  "Measure the gradient by its length, not |dx| + |dy|")};
    }
};

} // namespace tilewright
