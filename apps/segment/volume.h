// A loaded volume, and the speeds that an interval gives it.
#pragma once

#include "apps/segment/grid.h"
#include "tilewright/segment.h"

namespace tilewright::segment {

/// The arguments from which the generators make speeds.
struct Speeds {
    Held voxels;
    float lower, upper, if_missing;
    /// The most that the interval gives any value in the volume's range. It may be negative.
    double peak;
};

class Volume {
public:
    /// Of a view that is on the host and has no default strides.
    Volume(const tw_context &context, const tw_view &view, const std::array<double, 3> &steps);

    Grid grid;
    std::array<double, 3> spacing;

    [[nodiscard]] double shortest_step() const;
    [[nodiscard]] double longest_step() const;

    /// NaN if it is missing.
    [[nodiscard]] double value_at(const tw_context &context, const Point &voxel) const;

    [[nodiscard]] Speeds speeds(tw_context &context, const tw_segment_options &options);

private:
    template <typename T>
    void load(const tw_context &context, const tw_view &view);
    [[nodiscard]] Held floats(const tw_context &context) const;

    /// i16 if that is exact, and otherwise f32. They hold the values less `offset_`.
    Held voxels_;
    double offset_ = 0;
    double least_ = 0, greatest_ = 0; ///< Of the finite values.
    /// For the edge term, from its first use on.
    Held floats_, smooth_;
};

} // namespace tilewright::segment
