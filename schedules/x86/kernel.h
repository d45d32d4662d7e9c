// The x86 scheduler's way from a plan to a function that Halide can compile.
#pragma once

#include "schedules/x86/knobs.h"

namespace tilewright::x86 {

/// An empty module for TW_BASELINE, TW_AVX2 or TW_AVX512, with the features of runtime::best_instruction_set.
Halide::Module make_module(const std::string &name, tw_target instruction_set);

/// The loops of the kernel, before they are vectorised.
Halide::Internal::Stmt loop_nest(const Plan &plan, const Knobs &knobs);

/// Adds the kernel routine `name` to `module`. `knobs` must be complete.
void add_kernel(Halide::Module &module, const std::string &name, const Plan &plan, const Knobs &knobs);

} // namespace tilewright::x86
