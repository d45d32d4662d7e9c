// A fused group as one kernel. A block computes a tile of the heads, and before that, in shared memory, what
// the tile needs of each other stage.
#pragma once

#include "schedules/gpu/kernels.h"
#include "schedules/gpu/knobs.h"

namespace tilewright::gpu {

struct Scheduling {
    const Plan &plan;
    const Regions &regions;
    const Knobs &knobs;
    Memory &memory;
    Kernels &kernels;
};

/// The host's code for a group of pure stages, whose heads must be laid out already. If its blocks turn out
/// too large for shared memory, each stage is a kernel of its own.
Stmt compute_group(const Scheduling &scheduling, const Group &group);

} // namespace tilewright::gpu
