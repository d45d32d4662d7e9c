// Scans, scatters and sums over a whole image: one kernel for each definition.
#pragma once

#include "schedules/gpu/block.h"

namespace tilewright::gpu {

/// Whether the group is one stage whose points depend on each other, or are too few for the work of its sums.
bool runs_by_updates(const Plan &plan, const Group &group, const Estimates &estimates,
                     const Regions &regions);

/// A thread takes each point of a definition's pure dimensions. A sum of integers, whose order does not
/// matter, has a thread for each term too.
Stmt compute_updates(const Scheduling &scheduling, const Stage &stage);

} // namespace tilewright::gpu
