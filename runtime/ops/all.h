// The list of operators. Front ends loop over it, and contain no operator's name.
#pragma once

#include "runtime/ops/canny.h"
#include "runtime/ops/gaussian.h"
#include "runtime/ops/gray.h"
#include "runtime/ops/sobel.h"
#include "runtime/ops/threshold.h"

namespace tilewright {

using AllOperators = std::tuple<Gray, Gaussian, Sobel, Canny, Threshold>;

} // namespace tilewright
