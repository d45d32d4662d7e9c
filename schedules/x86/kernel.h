// The x86 scheduler's way from a plan to a function that Halide can compile.
#pragma once

#include "schedules/x86/knobs.h"
#include "schedules/x86/storage.h"

namespace tilewright::x86 {

/// An empty module for TW_BASELINE, TW_AVX2 or TW_AVX512, with the features of runtime::best_instruction_set.
Halide::Module make_module(const std::string &name, tw_target instruction_set);

/// Code to run after the last group, while the memory that no group has released is still there.
using Sequel = std::function<Stmt(const Memory &, const Regions &)>;

/// The loops of the kernel, before they are vectorised.
Stmt loop_nest(const Plan &plan, const Knobs &knobs, const Sequel &then = {});

/// Such loops as Halide compiles them, for the routine `name`. Their parallel tasks go into `module`.
Stmt lower_loops(Halide::Module &module, const std::string &name, const Stmt &loops);

/// Adds the kernel routine `name` to `module`. `knobs` must be complete.
void add_kernel(Halide::Module &module, const std::string &name, const Plan &plan, const Knobs &knobs);

} // namespace tilewright::x86
