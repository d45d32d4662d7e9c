// Which seq of a skeleton computes each stage.
#pragma once

#include "cell_spu_backend/skeleton.h"
#include "schedules/plan.h"

namespace tilewright::spu {

/// Keeps what a pipe passes on from being inlined. Throws UsageError if the skeleton has a stage that SPEs do
/// not compute, or one before another that it needs.
void keep_named_stages(const Graph &graph, const Skeleton &skeleton, Placements &placements);

/// The skeleton as it applies to one group.
struct Staffing {
    int teams = 0;            ///< 0: as many as the call has SPEs for.
    std::vector<int> workers; ///< For each segment of the pipe.
    std::map<std::string, int> segments;
};

/// A group that the skeleton gives no seq is farmed.
Staffing staff(const Plan &plan, const Group &group, const Skeleton &skeleton);

} // namespace tilewright::spu
