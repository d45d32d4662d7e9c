// The schedulers, as the driver sees them.
#pragma once

#include "cell_spu_backend/isa/program.h"
#include "cell_spu_backend/knobs.h"
#include "schedules/gpu/knobs.h"
#include "schedules/x86/knobs.h"

namespace tilewright {

/// Choices in place of the schedulers' own.
struct Schedule {
    Placements placements;
    x86::Knobs x86;
    gpu::Knobs gpu;
    spu::Knobs spu;
    /// Those that it is meant for, as back_end_of gives them. The others keep their own placements. Empty:
    /// all.
    std::set<tw_target> back_ends;
};

/// TW_CPU for every instruction set of x86, and otherwise the target itself.
constexpr tw_target back_end_of(tw_target target) {
    return target <= TW_AVX512 ? TW_CPU : target;
}

/// x86, cuda or spu.
const char *back_end_name(tw_target target);

/// Throws UsageError if the schedule is for none of the targets, or names a stage that no variant has.
void check_schedule(const Schedule &schedule, const std::vector<Algorithm> &variants,
                    const std::vector<tw_target> &targets);

Plan plan_for(const Algorithm &algorithm, tw_target target, const Schedule &schedule);

/// For some variants, by their places, a schedule of their own.
using VariantSchedules = std::map<std::size_t, Schedule>;

/// One variant of a pipeline, planned by one back end.
struct Planned {
    const Algorithm *algorithm;
    std::vector<tw_target> targets; ///< Those of that back end which are wanted.
    const Schedule *schedule;
    Plan plan;
};

/// For each back end that one of `targets` needs, its plan of each variant that it has a use for.
std::vector<Planned> plan_variants(const std::vector<Algorithm> &variants,
                                   const std::vector<tw_target> &targets, const Schedule &schedule,
                                   const VariantSchedules &own_schedules = {});

/// An empty module for the code that `target` runs on the host.
Halide::Module host_module(const std::string &name, tw_target target);

/// Adds the routine `name`, which runs the plan on `target`. `spu_programs` gets any that it embeds.
void add_routine(Halide::Module &module, const std::string &name, const Plan &plan, tw_target target,
                 const Schedule &schedule, std::vector<spu::Program> &spu_programs);

} // namespace tilewright
