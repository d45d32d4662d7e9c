#pragma once

#include "apps/stereo/runs.h"

namespace tilewright::stereo {

/// Room for the offsets of a canvas, as `search` reads them for one of twice the size.
Array estimate_for(const tw_context &context, int columns, int rows);

/// The best match of each pixel among its block's runs. `estimate` may be null.
Canvas search(tw_context &context, const Canvas &own, const Canvas &other, const std::vector<Run> &runs,
              const Array *estimate);

} // namespace tilewright::stereo
