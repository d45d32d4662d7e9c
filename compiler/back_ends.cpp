#include "compiler/back_ends.h"

#include "compiler/parallel.h"
#include "schedules/gpu/planning.h"
#include "schedules/gpu/routine.h"
#include "schedules/x86/kernel.h"

namespace tilewright {

std::vector<Planned> plan_variants(const std::vector<Algorithm> &variants,
                                   const std::vector<tw_target> &targets, const Schedule &schedule) {
    // The instruction sets of x86 have one plan.
    std::map<tw_target, std::vector<tw_target>> back_ends;
    for (const tw_target target : targets) {
        back_ends[target <= TW_AVX512 ? TW_CPU : target].push_back(target);
    }
    std::vector<Planned> planned;
    for (const auto &[back_end, own] : back_ends) {
        for (const Algorithm &variant : variants) {
            if (back_end != TW_CUDA || variant.is_for_gpu) {
                planned.push_back({&variant, own, {}});
            }
        }
    }
    in_parallel(planned.size(), [&](std::size_t i) {
        auto &[algorithm, own, plan] = planned[i];
        plan = own[0] == TW_CUDA ? gpu::make_plan(*algorithm, schedule.placements)
                                 : make_plan(read_graph(*algorithm), schedule.placements);
    });
    return planned;
}

Halide::Module host_module(const std::string &name, tw_target target) {
    return x86::make_module(name, target <= TW_AVX512 ? target : TW_BASELINE);
}

void add_routine(Halide::Module &module, const std::string &name, const Plan &plan, tw_target target,
                 const Schedule &schedule) {
    if (target == TW_CUDA) {
        gpu::add_routine(module, name, plan, gpu::complete(schedule.gpu, plan));
    } else {
        x86::add_kernel(module, name, plan, x86::complete(schedule.x86, plan, target));
    }
}

} // namespace tilewright
