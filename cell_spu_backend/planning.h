// The plan of a pipeline for SPEs: what is inlined, and which stages share the local store.
#pragma once

#include "cell_spu_backend/knobs.h"
#include "schedules/plan.h"

namespace tilewright::spu {

/// `placements` come before the planner's own choices. Throws UsageError for a skeleton that does not suit.
Plan make_plan(const Algorithm &algorithm, Placements placements, const Knobs &knobs);

/// Whether the stage has a border that may read the other side of the image, as `wrap` does.
bool reads_far(const Graph &graph, const Stage &stage);

} // namespace tilewright::spu
