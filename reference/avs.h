// The interpolation of AVS1-P2, a sample at a time, as the standard builds it up.
#pragma once

#include "reference/image.h"

#include <cstdint>

namespace tilewright::reference {

/// At coordinates in quarters of a sample.
int avs_luma(const Image &plane, std::int64_t x, std::int64_t y);
/// At coordinates in eighths.
int avs_chroma(const Image &plane, std::int64_t x, std::int64_t y);

} // namespace tilewright::reference
