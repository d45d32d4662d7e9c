#pragma once

#include "reference/image.h"

namespace tilewright::reference {

/// The textbook matcher: for each pixel, the disparity whose square template correlates best, with a parabola
/// for the fraction. NaN where a template leaves an image at any disparity of the range.
Image correlate_pair(const Image &left, const Image &right, int least, int most, int radius);

} // namespace tilewright::reference
