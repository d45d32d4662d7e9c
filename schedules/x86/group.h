// The loops of a fused group: strips for threads, tiles within them, and windows that slide down each tile.
#pragma once

#include "schedules/x86/knobs.h"
#include "schedules/x86/storage.h"

namespace tilewright::x86 {

/// Computes the group's heads over their `regions`. Their memory must be laid out already.
Stmt compute_group(const Plan &plan, const Group &group, const Regions &regions, const Knobs &knobs,
                   Memory &memory);

/// About how long one core takes over the region, as an f64.
Expr cycles_of(const Stage &stage, const Region &region);

} // namespace tilewright::x86
