// A block's share of one pure stage. Its threads first take a register tile each, where those meet no border,
// and then a point each of the frame that is left. So no warp waits for a few threads at an edge.
#pragma once

#include "schedules/gpu/knobs.h"
#include "schedules/gpu/memory.h"

namespace tilewright::gpu {

struct Share {
    Bounds box;        ///< Whole register tiles. It may reach beyond the region.
    ir::Exprs extents; ///< At least the box's, and the same in every block.
};

/// Computes the part of `share` that lies in `region`. What the host must compute for it goes into `host`.
Stmt compute_share(const Memory &memory, const Stage &stage, const Bounds &region, const Share &share,
                   const StageKnobs &tile, int threads, ir::Bindings &host);

} // namespace tilewright::gpu
