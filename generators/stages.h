// Every operator as a stage, for generators of one's own:
//
//     Image edges = image(input, 3) | Gray{} | Gaussian{.size = 5} | Canny{.low = 50, .high = 150};
#pragma once

#include "generators/args.h"
#include "generators/border.h"
#include "generators/forks.h"
#include "generators/image.h"
#include "generators/values.h"
#include "runtime/ops/all.h"

namespace tilewright {

Image define(const Image &input, const Args<Gray> &args, Forks &forks);
Image define(const Image &input, const Args<Gaussian> &args, Forks &forks);
Image define(const Image &input, const Args<Box> &args, Forks &forks);
Image define(const Image &input, const Args<Convolve> &args, Forks &forks);
Image define(const Image &input, const Args<Sobel> &args, Forks &forks);
Image define(const Image &input, const Args<Canny> &args, Forks &forks);
Image define(const Image &input, const Args<Median> &args, Forks &forks);
Image define(const Image &input, const Args<Harris> &args, Forks &forks);
Image define(const Image &input, const Args<MatchTemplate> &args, Forks &forks);
Image define(const Image &input, const Args<Threshold> &args, Forks &forks);
Image define(const Image &input, const Args<PyrDown> &args, Forks &forks);
Image define(const Image &input, const Args<PyrUp> &args, Forks &forks);
template <Morph Kind>
Image define(const Image &input, const Args<Morphology<Kind>> &args, Forks &forks);

/// A generator has one variant, so an open parameter gets the general code.
template <Operator Op>
Image operator|(const Image &input, const Args<Op> &args) {
    Forks none;
    return define(input, args, none);
}

template <Operator Op>
Image operator|(const Image &input, const Op &op) {
    return input | Args<Op>(op);
}

} // namespace tilewright
