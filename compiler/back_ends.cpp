#include "compiler/back_ends.h"

#include "cell_spu_backend/routine.h"
#include "compiler/parallel.h"
#include "compiler/text/source.h"
#include "generators/error.h"
#include "runtime/names.h"
#include "schedules/gpu/planning.h"
#include "schedules/gpu/routine.h"
#include "schedules/work_list.h"
#include "schedules/x86/kernel.h"
#include "schedules/x86/registers.h"

#include <fmt/format.h>
#include <ranges>

namespace tilewright {
namespace {

/// A back end names the stages that it splits off as in `canny_planes:bytes`.
std::string whole_stage(const std::string &name) {
    return name.substr(0, name.find(':'));
}

/// Those that the schedule names for a back end.
std::set<std::string> named_stages(const Schedule &schedule, tw_target back_end) {
    std::set<std::string> names;
    const auto add = [&](const auto &...maps) {
        (std::ranges::transform(std::views::keys(maps), std::inserter(names, names.end()), whole_stage), ...);
    };
    add(schedule.placements);
    if (back_end == TW_CPU) {
        add(schedule.x86.stages, schedule.x86.groups);
    } else if (back_end == TW_CUDA) {
        add(schedule.gpu.stages, schedule.gpu.groups);
    } else {
        add(schedule.spu.stages, schedule.spu.groups);
        for (const auto &[stages, workers] : flatten(schedule.spu.skeleton).segments) {
            names.insert(stages.begin(), stages.end());
        }
    }
    return names;
}

void check_stages(std::set<std::string> named, const std::vector<Algorithm> &variants, tw_target back_end) {
    std::vector<std::string> known;
    // The GPU has stages of its own in place of some irregular ones.
    for (const bool regular : {false, back_end == TW_CUDA}) {
        for (auto variant = variants.rbegin(); variant != variants.rend() && !named.empty(); ++variant) {
            for (const Stage &stage : read_graph(*variant, regular).stages) {
                named.erase(known.emplace_back(stage.name));
            }
        }
    }
    if (!named.empty()) {
        throw UsageError(fmt::format(
            "the schedule names the stage {:.80}, which the pipeline does not have; {}", *named.begin(),
            text::suggest(*named.begin(), known, "`tilewright explain` lists the stages")));
    }
}

} // namespace

const char *back_end_name(tw_target target) {
    return back_end_of(target) == TW_CPU ? "x86" : target_names[target];
}

void check_schedule(const Schedule &schedule, const std::vector<Algorithm> &variants,
                    const std::vector<tw_target> &targets) {
    std::set<tw_target> meant;
    for (const tw_target target : targets) {
        if (schedule.back_ends.empty() || schedule.back_ends.contains(back_end_of(target))) {
            meant.insert(back_end_of(target));
        }
    }
    if (meant.empty() && !schedule.back_ends.empty()) {
        throw UsageError(fmt::format(
            "the schedule is for {}, and has nothing for {}; change the target, or use another schedule",
            back_end_name(*schedule.back_ends.begin()), back_end_name(targets[0])));
    }
    for (const tw_target back_end : meant) {
        check_stages(named_stages(schedule, back_end), variants, back_end);
    }
}

Plan plan_for(const Algorithm &algorithm, tw_target target, const Schedule &schedule) {
    const tw_target back_end = back_end_of(target);
    const bool is_meant = schedule.back_ends.empty() || schedule.back_ends.contains(back_end);
    const Placements placements = is_meant ? schedule.placements : Placements{};
    if (back_end == TW_SPU) {
        return spu::make_plan(algorithm, placements, schedule.spu);
    }
    if (back_end == TW_CUDA) {
        return gpu::make_plan(algorithm, placements);
    }
    Graph graph = read_graph(algorithm);
    if (algorithm.work_window.empty()) {
        return make_plan(std::move(graph), placements);
    }
    const Habits habits = x86::habits_for_items(graph);
    return plan_work_list(std::move(graph), placements, habits);
}

std::vector<Planned> plan_variants(const std::vector<Algorithm> &variants,
                                   const std::vector<tw_target> &targets, const Schedule &schedule,
                                   const VariantSchedules &own_schedules) {
    // The instruction sets of x86 have one plan.
    std::map<tw_target, std::vector<tw_target>> back_ends;
    for (const tw_target target : targets) {
        back_ends[back_end_of(target)].push_back(target);
    }
    std::vector<Planned> planned;
    for (const auto &[back_end, own] : back_ends) {
        for (std::size_t i = 0; i < variants.size(); ++i) {
            if (back_end != TW_CUDA || variants[i].is_for_gpu) {
                planned.push_back(
                    {&variants[i], own, own_schedules.contains(i) ? &own_schedules.at(i) : &schedule, {}});
            }
        }
    }
    in_parallel(planned.size(), [&](std::size_t i) {
        auto &[algorithm, own, chosen, plan] = planned[i];
        plan = plan_for(*algorithm, own[0], *chosen);
    });
    return planned;
}

Halide::Module host_module(const std::string &name, tw_target target) {
    return x86::make_module(name, target <= TW_AVX512 ? target : TW_BASELINE);
}

void add_routine(Halide::Module &module, const std::string &name, const Plan &plan, tw_target target,
                 const Schedule &schedule, std::vector<spu::Program> &spu_programs) {
    if (target == TW_SPU) {
        spu_programs = spu::add_routine(module, name, plan, schedule.spu);
    } else if (target == TW_CUDA) {
        gpu::add_routine(module, name, plan, gpu::complete(schedule.gpu, plan));
    } else {
        x86::add_kernel(module, name, plan, x86::complete(schedule.x86, plan, target));
    }
}

} // namespace tilewright
