#pragma once

#include "schedules/gpu/kernels.h"

namespace tilewright::gpu {

/// Halide cannot name a variable in shared memory. Kernels read this register instead, and their text is then
/// given the variable's address in its place.
inline constexpr const char *shared_start_register = "envreg0";

/// Nor can it take the least and the greatest of two pairs of f16. These multiplications stand for those.
inline constexpr const char *least_of_pairs = "llvm.nvvm.mul24.i";
inline constexpr const char *greatest_of_pairs = "llvm.nvvm.mul24.ui";

/// One module, for compute capability 8.0 and later.
std::string compile_to_ptx(const std::vector<Kernel> &kernels);

} // namespace tilewright::gpu
