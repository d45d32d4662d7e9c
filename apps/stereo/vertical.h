#pragma once

#include "apps/stereo/runs.h"

namespace tilewright::stereo {

/// Finds, from coarse to fine, how far the right image's rows are from the left's. That is taken to vary
/// slowly.
class VerticalSearch {
public:
    /// At full size, rows are up to `reach` apart.
    explicit VerticalSearch(int reach) : reach_(reach) {}

    /// The right image of a level, with its rows moved to where the left has them. `runs` and `estimate` are
    /// the right image's. Each call after the first is for the next finer level.
    Canvas straighten(tw_context &context, const std::array<Canvas, 2> &pair, int level,
                      const std::vector<Run> &runs, const Array *estimate);

private:
    int reach_;
    /// Of each cell, in rows of the last level.
    std::vector<float> shifts_;
    int columns_ = 0;
};

} // namespace tilewright::stereo
