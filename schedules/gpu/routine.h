// The GPU scheduler's way from a plan to a routine, which runs on the host and holds its kernels as PTX.
#pragma once

#include "schedules/gpu/kernels.h"
#include "schedules/gpu/knobs.h"

namespace tilewright::gpu {

/// Adds the routine `name` to a module for the host. `knobs` must be complete.
void add_routine(Halide::Module &module, const std::string &name, const Plan &plan, const Knobs &knobs);

} // namespace tilewright::gpu
