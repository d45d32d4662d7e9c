// The SPU back end's choices, as data. Every setting gives the same pixels at every size.
#pragma once

#include "cell_spu_backend/skeleton.h"

#include <array>
#include <map>

namespace tilewright::spu {

struct StageKnobs {
    int rows; ///< That a step of its kernel takes.

    static constexpr std::array row_candidates{1, 2, 4, 8};
};

/// The most that a tile may have. Each call takes the quickest size within these that fits the local store.
struct GroupKnobs {
    int columns, rows;

    static constexpr std::array column_candidates{16, 32, 64, 128, 256, 512, 1024, 2048, 4096};
    static constexpr std::array row_candidates{1, 8, 16, 32, 64, 128, 256, 512, 2048};
};

struct Knobs {
    Skeleton skeleton;
    std::map<std::string, StageKnobs> stages; ///< By the stage's name.
    std::map<std::string, GroupKnobs> groups; ///< By the name of the first head.
};

} // namespace tilewright::spu
