// The host's routine for the target spu: it gives memory to each group's head, launches the groups in order,
// and runs irregular stages between them.
#pragma once

#include "cell_spu_backend/group.h"

namespace tilewright::spu {

/// Adds the routine `name` to `module`, with the programs that it launches. Gives those too.
std::vector<Program> add_routine(Halide::Module &module, const std::string &name, const Plan &plan,
                                 const Knobs &knobs);

} // namespace tilewright::spu
