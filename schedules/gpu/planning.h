// The plan for a GPU. A thread keeps a whole register tile of a stencil chain to itself, so far more is
// inlined than on a processor, and what is fused lies in the shared memory of a small block.
#pragma once

#include "schedules/plan.h"

namespace tilewright::gpu {

Plan make_plan(const Algorithm &algorithm, const Placements &placements = {});

/// The function of runtime/hooks.h that runs the irregular stage on the device, or null if there is none. The
/// host then makes it, as a table.
const char *device_function(const Stage &stage);
bool is_table(const Stage &stage);

/// The stages that each side computes or reads. Both have the tables.
struct Sides {
    std::set<std::string> device, host;
};
Sides sides_of(const Graph &graph);

} // namespace tilewright::gpu
