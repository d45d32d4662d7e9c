// The GPU scheduler's choices, as data. Every setting gives the same pixels at every size.
#pragma once

#include "schedules/plan.h"

namespace tilewright::gpu {

/// The register tile: the points of a stage that one thread computes together.
struct StageKnobs {
    int columns, rows;
    int unroll; ///< Steps of a reduction's innermost loop that are taken together.

    static constexpr std::array column_candidates{1, 2, 4, 8, 16};
    static constexpr std::array row_candidates{1, 2, 4, 8, 16};
    static constexpr std::array unroll_candidates{1, 2, 4, 8};
};

/// The block: the points of a group's heads that share their fused stages, in shared memory.
struct GroupKnobs {
    int columns, rows; ///< Rounded up to whole register tiles.
    int threads;

    static constexpr std::array column_candidates{2, 4, 8, 16, 32, 64, 128, 256, 512};
    static constexpr std::array row_candidates{4, 8, 16, 32, 64, 128};
    static constexpr std::array thread_candidates{32, 64, 128, 256};
};

struct Knobs {
    std::map<std::string, StageKnobs> stages; ///< By the stage's name.
    std::map<std::string, GroupKnobs> groups; ///< By the name of the first head.
};

/// What any device gives a block. A group that needs more at run time goes stage by stage.
inline constexpr int max_shared_bytes = 48 << 10;

/// `knobs`, with the scheduler's own choice for each stage and group that it does not name.
Knobs complete(Knobs knobs, const Plan &plan);

/// The block for a stage that runs alone.
GroupKnobs block_for(const StageKnobs &tile);

/// About how much shared memory a block takes.
double shared_bytes(const Plan &plan, const Group &group, const Knobs &knobs, const Estimates &estimates);

} // namespace tilewright::gpu
