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

} // namespace tilewright::reference
