// What the host routine of a pipeline calls for each fused group. Only a library with SPU code refers to it,
// so only such a one brings the simulator into a program.
#pragma once

#include "cell_spu_backend/host/task.h"
#include "runtime/program.h"

namespace tilewright::runtime {

/// The fields of a tw_spu_task. A work list with no dimensions is none.
extern "C" int tw_rt2_spu_run(Call *call, const tw_spu_plan *plan, const void *elf, const double *numbers,
                              const std::uint64_t *uniforms, const tw_spu_array *arrays,
                              const tw_spu_work_list *work_list);

} // namespace tilewright::runtime
