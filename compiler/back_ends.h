// The schedulers, as the driver sees them.
#pragma once

#include "schedules/gpu/knobs.h"
#include "schedules/x86/knobs.h"

namespace tilewright {

/// Choices in place of the schedulers' own.
struct Schedule {
    Placements placements;
    x86::Knobs x86;
    gpu::Knobs gpu;
};

/// One variant of a pipeline, planned by one back end.
struct Planned {
    const Algorithm *algorithm;
    std::vector<tw_target> targets; ///< Those of that back end which are wanted.
    Plan plan;
};

/// For each back end that one of `targets` needs, its plan of each variant that it has a use for.
std::vector<Planned> plan_variants(const std::vector<Algorithm> &variants,
                                   const std::vector<tw_target> &targets, const Schedule &schedule);

/// An empty module for the code that `target` runs on the host.
Halide::Module host_module(const std::string &name, tw_target target);

/// Adds the routine `name`, which runs the plan on `target`.
void add_routine(Halide::Module &module, const std::string &name, const Plan &plan, tw_target target,
                 const Schedule &schedule);

} // namespace tilewright
