// Every operator as a stage, for generators of one's own:
//
//     Image edges = image(input, 3) | Gray{} | Gaussian{.size = 5} | Canny{.low = 50, .high = 150};
#pragma once

#include "generators/args.h"
#include "generators/border.h"
#include "generators/image.h"
#include "generators/values.h"
#include "runtime/ops/all.h"

namespace tilewright {

Image define(const Image &input, const Args<Gray> &args);
Image define(const Image &input, const Args<Gaussian> &args);
Image define(const Image &input, const Args<Sobel> &args);
Image define(const Image &input, const Args<Canny> &args);
Image define(const Image &input, const Args<Threshold> &args);

template <Operator Op>
Image operator|(const Image &input, const Args<Op> &args) {
    return define(input, args);
}

template <Operator Op>
Image operator|(const Image &input, const Op &op) {
    return define(input, Args<Op>(op));
}

} // namespace tilewright
