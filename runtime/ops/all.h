// The list of operators. Front ends loop over it, and contain no operator's name.
// These headers are installed, so they include each other by relative paths.
#pragma once

#include "box.h"
#include "canny.h"
#include "convolve.h"
#include "gaussian.h"
#include "gray.h"
#include "harris.h"
#include "match_template.h"
#include "median.h"
#include "morphology.h"
#include "pyramid.h"
#include "sobel.h"
#include "threshold.h"

namespace tilewright {

using AllOperators = std::tuple<Gray, Gaussian, Box, Convolve, Sobel, Canny, Median, Erode, Dilate, Open,
                                Close, Harris, MatchTemplate, Threshold, PyrDown, PyrUp>;

} // namespace tilewright
