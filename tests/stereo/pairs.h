// Pairs with known disparities, and a call of the library on them.
#pragma once

#include "reference/terrain.h"
#include "tests/support/pixels.h"
#include "tilewright/stereo.h"

namespace tilewright::test {

struct Pair {
    Pixels left, right;
    Pixels truth; ///< NaN where the right image does not show the pixel.
    tw_stereo_options options;
};

Pair pair_of(const reference::Terrain &terrain, tw_type type = TW_U8);
/// White noise, whose disparity at each pixel is `disparity(x, y)`. The greater disparity hides the lesser.
Pair noise_pair(int width, int height, int least, int most, const std::function<int(int, int)> &disparity);

struct Matched {
    tw_status status;
    std::string error;
    Pixels heights, confidence, filled;
};

/// `arrange` draws the layout of each view, if given.
Matched match(const Pair &pair, tw_context context = {}, Random *arrange = nullptr);

/// Over the pixels that `expected` knows. A NaN counts as wrong.
double share_within(const Pixels &found, const Pixels &expected, double tolerance);
double rms_error(const Pixels &found, const Pixels &expected);

} // namespace tilewright::test
