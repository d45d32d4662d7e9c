// Each operator in plain scalar code, which shares no arithmetic with generators/.
// Integer results are exact, and float results are computed in double precision.
#pragma once

#include "reference/image.h"
#include "runtime/ops/all.h"

namespace tilewright::reference {

Image run(const Gray &op, const Image &input);
Image run(const Gaussian &op, const Image &input);
Image run(const Sobel &op, const Image &input);
Image run(const Canny &op, const Image &input);
Image run(const Threshold &op, const Image &input);
Image run(const Box &op, const Image &input);
Image run(const Convolve &op, const Image &input);
Image run(const Median &op, const Image &input);
Image run(const Harris &op, const Image &input);
Image run(const MatchTemplate &op, const Image &input);
Image run(const PyrDown &op, const Image &input);
Image run(const PyrUp &op, const Image &input);

Image extreme(Image input, int size, tw_element shape, int iterations, bool greatest);

template <Morph Kind>
Image run(const Morphology<Kind> &op, const Image &input) {
    const bool dilates_first = Kind == Morph::dilate || Kind == Morph::close;
    const Image first = extreme(input, op.size, op.shape, op.iterations, dilates_first);
    return extreme(first, op.size, op.shape, Kind == Morph::open || Kind == Morph::close ? op.iterations : 0,
                   !dilates_first);
}

} // namespace tilewright::reference
