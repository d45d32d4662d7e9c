#pragma once

#include "cell_spu_backend/group.h"
#include "cell_spu_backend/host/task.h"

namespace tilewright::spu {

/// The tiles that the host would choose for aligned images of the estimated sizes. `spes` is as in
/// tw_spu_machine. Throws as such a call would, if no tile fits or there are too few SPEs.
tw_spu_tiling foresee_tiling(const Graph &graph, const CompiledGroup &group, const Estimates &estimates,
                             int spes);

} // namespace tilewright::spu
