#pragma once

#include "compiler/program.h"
#include "schedules/gpu/planning.h"
#include "tests/support/random.h"

namespace tilewright::test {

/// A random placement and random knobs for each stage.
inline Schedule random_schedule(Random &random, const Algorithm &algorithm) {
    const auto pick = [&](const auto &options) {
        return random.pick(std::vector(options.begin(), options.end()));
    };
    Schedule schedule;
    for (const Stage &stage : read_graph(algorithm).stages) {
        // Inlining a chain of stencils multiplies its code, so only the planner's choices are inlined.
        if (random.chance(0.5)) {
            schedule.placements[stage.name] =
                random.pick({Placement::fused, Placement::fused, Placement::whole});
        }
        schedule.x86.stages[stage.name] = {.lanes = std::min(pick(x86::StageKnobs::lane_candidates), 64),
                                           .rows = pick(x86::StageKnobs::row_candidates)};
        schedule.x86.groups[stage.name] = {.tile_width = pick(x86::GroupKnobs::width_candidates),
                                           .step_rows = pick(x86::GroupKnobs::step_candidates)};
    }
    return schedule;
}

/// The same for the GPU, within what PoCL compiles quickly.
inline Schedule random_gpu_schedule(Random &random, const Algorithm &algorithm) {
    const auto pick = [&](const auto &options) {
        return random.pick(std::vector(options.begin(), options.end()));
    };
    Schedule schedule{.placements = random_schedule(random, algorithm).placements};
    for (const Stage &stage : gpu::make_plan(algorithm, schedule.placements).graph.stages) {
        schedule.gpu.stages[stage.name] = {.columns = random.pick({1, 2, 3, 4, 8}),
                                           .rows = random.between(1, 3),
                                           .unroll = random.between(1, 3)};
        schedule.gpu.groups[stage.name] = {.columns = pick(gpu::GroupKnobs::column_candidates),
                                           .rows = pick(gpu::GroupKnobs::row_candidates),
                                           .threads = pick(gpu::GroupKnobs::thread_candidates)};
    }
    return schedule;
}

/// The same for SPEs, with a pipe of farms that takes up to `spes`.
inline Schedule random_spu_schedule(Random &random, const Algorithm &algorithm, int spes) {
    Schedule schedule{.placements = random_schedule(random, algorithm).placements};
    const Graph graph = read_graph(algorithm);
    const double share = 3. / static_cast<double>(graph.stages.size());
    const int widest = random.pick({1, 1, 2});
    spu::Skeleton pipe{.kind = spu::Skeleton::Kind::pipe};

    for (const Stage &stage : graph.stages) {
        schedule.spu.stages[stage.name] = {.rows = random.pick({1, 2, 4})};
        schedule.spu.groups[stage.name] = {.columns = random.pick({16, 64, 4096}),
                                           .rows = random.pick({3, 8, 32, 2048})};
        if (stage.kind == Stage::Kind::computed && spes > widest && random.chance(share)) {
            pipe.parts.push_back(spu::farm(random.between(1, widest), spu::seq(stage.name)));
            spes -= widest;
        }
    }
    pipe.parts.push_back(spu::seq());
    schedule.spu.skeleton = spu::farm(pipe);
    return schedule;
}

} // namespace tilewright::test
