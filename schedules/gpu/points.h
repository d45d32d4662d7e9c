#pragma once

#include "schedules/gpu/accesses.h"
#include "schedules/gpu/tile.h"

namespace tilewright::gpu {

/// Computes and stores the `points` of a pure stage, which make up `tile`, in one thread's registers.
Stmt compute_points(Accesses &accesses, const Stage &stage, const Interior &code,
                    const std::vector<Point> &points, const StageKnobs &tile);

} // namespace tilewright::gpu
