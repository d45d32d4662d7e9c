// Matches a pair that fits in memory, from coarse to fine.
#pragma once

#include "apps/stereo/runs.h"
#include "apps/stereo/vertical.h"

namespace tilewright::stereo {

/// How disparities become heights. A negative scale also says that a larger disparity is further away.
struct Heights {
    float scale = 1, offset = 0;
};

/// Where a rectangle of the pair's results goes. A view with no data is not wanted.
struct Results {
    tw_view heights, confidence, filled;
};

class Matcher {
public:
    /// Works down to the pair halved `level` times, or as near to that as its size allows.
    Matcher(tw_context &context, std::array<Canvas, 2> pair, Range disparities, int vertical, Heights heights,
            int level = 0);

    [[nodiscard]] int level() const { return level_; }
    /// Of the left image, whose offsets are -d.
    [[nodiscard]] Cells cells() const { return Cells(on_host(context_, sides_[0].cells)); }

    /// The results' corner is at (x, y) of the pair.
    void write(int x, int y, const Results &results);

private:
    /// What is known of one image at this level.
    struct Side {
        Canvas image, matches, checked;
        Array cells, estimate;
    };

    [[nodiscard]] Range offsets(int side) const {
        return (side == 0 ? disparities_.reversed() : disparities_).halved(level_);
    }
    void match(std::array<Canvas, 2> pair, bool is_last);
    void flag_outliers(int side);
    void fill_and_refine(int side, Heights heights, const tw_view &result);

    tw_context &context_;
    Range disparities_;
    Heights heights_;
    std::optional<VerticalSearch> vertical_;
    int level_ = 0;
    std::array<Side, 2> sides_;
};

} // namespace tilewright::stereo
