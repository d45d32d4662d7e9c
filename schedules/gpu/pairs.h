#pragma once

#include "schedules/gpu/knobs.h"

namespace tilewright::gpu {

/// The `values` of a tile's points, with the least and greatest of bytes taken for two points at once where
/// there are many, as in a sorting network. Equal parts of `values` must be shared.
ir::Exprs pair_extremes(const ir::Exprs &values, const StageKnobs &tile);

} // namespace tilewright::gpu
