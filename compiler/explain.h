#pragma once

#include "runtime/abi.h"
#include "schedules/algorithm.h"

namespace tilewright {

/// The outputs, the plan, the loops for an x86 instruction set, and the memory for inputs of the given size.
std::string explain(const std::vector<Algorithm> &variants, tw_target target, int width, int height);

} // namespace tilewright
