#pragma once

#include "compiler/back_ends.h"

namespace tilewright {

/// The outputs, the plan, the loops for an x86 instruction set, and the memory for inputs of the given size.
/// `spes` is as in tw_spu_machine.
std::string explain(const std::vector<Algorithm> &variants, tw_target target, const Schedule &schedule,
                    int width, int height, int spes);

} // namespace tilewright
