#pragma once

#include "schedules/gpu/kernels.h"

namespace tilewright::gpu {

/// Halide cannot name a variable in shared memory. Kernels read this register instead, and their text is then
/// given the variable's address in its place.
inline constexpr const char *shared_start_register = "envreg0";

/// One module, for compute capability 7.5 and later.
std::string compile_to_ptx(const std::vector<Kernel> &kernels);

} // namespace tilewright::gpu
