// The x86 scheduler's choices, as data. Every setting gives the same pixels at every size.
#pragma once

#include "runtime/abi.h"
#include "schedules/estimates.h"
#include "schedules/plan.h"

namespace tilewright::x86 {

/// The register tile of a stage's inner loop.
struct StageKnobs {
    int lanes; ///< Samples along x.
    int rows;

    bool operator==(const StageKnobs &) const = default;

    static constexpr std::array lane_candidates{4, 8, 16, 32, 64, 128, 256};
    static constexpr std::array row_candidates{1, 2, 4, 8};
};

/// How a group walks its heads. The image is cut into strips of rows, one or more for each thread, and a
/// strip into tiles. Within a tile, a window slides down `step_rows` at a time.
struct GroupKnobs {
    int tile_width; ///< At most this many columns.
    int step_rows;

    bool operator==(const GroupKnobs &) const = default;

    static constexpr std::array width_candidates{64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384};
    static constexpr std::array step_candidates{1, 2, 4, 8, 16, 32};
};

struct Knobs {
    std::map<std::string, StageKnobs> stages; ///< By the stage's name.
    std::map<std::string, GroupKnobs> groups; ///< By the name of the first head.
    /// The registers that `lanes` are meant for. Others take as many registers. 0: lanes are as they stand.
    int vector_bytes = 0;
    bool has_clocks = false; ///< For the tuner alone: see clocks.h.
    int register_bytes = 0;  ///< Of the instruction set. It is no choice: `complete` sets it.

    static constexpr std::array vector_candidates{16, 32, 64};
};

/// The bytes in a vector register of TW_BASELINE, TW_AVX2 or TW_AVX512.
int vector_bytes(tw_target instruction_set);

/// `knobs`, with the scheduler's own choice for each stage and group that it does not name.
Knobs complete(Knobs knobs, const Plan &plan, tw_target instruction_set);

/// About how many bytes the sliding windows of a group take, for a tile of `columns` and steps of `rows`.
double window_bytes(const Plan &plan, const Group &group, const Estimates &estimates, int columns, int rows);

} // namespace tilewright::x86
