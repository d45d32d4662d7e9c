// One tile of a fused group. A window slides down it, and at each step every stage computes only the rows
// that it lacks, into a ring. A ring's size is found at run time, by going through the steps once with no
// pixels, so it is right for any graph and any parameters.
#pragma once

#include "schedules/x86/knobs.h"
#include "schedules/x86/storage.h"

namespace tilewright::x86 {

/// Computes the columns and rows of `rectangle` of the group's heads, whose regions in the call are `whole`.
Stmt compute_tile(const Plan &plan, const Group &group, const Regions &whole, const Knobs &knobs,
                  Memory &memory, const Bounds &rectangle);

} // namespace tilewright::x86
