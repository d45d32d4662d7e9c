// The edge term, with the smoothing that ITK's threshold level set has by default.
#pragma once

#include "apps/segment/volume.h"

namespace tilewright::segment {

/// All of its arrays are f32.
class Edges {
public:
    /// `least` is the volume's least finite value.
    Edges(tw_context &context, const Grid &grid, const std::array<double, 3> &spacing, float least);

    Held smooth(const Held &volume);

    /// The speeds of `plain`, plus `weight` times the Laplacian of `smooth`.
    Held speed(const Held &smooth, const Speeds &plain, double weight);

private:
    double mean_squared_gradient(const Held &volume);

    tw_context &context_;
    const Grid &grid_;
    std::vector<int> blocks_;
    std::array<float, 3> scale_{};
    float least_;
};

} // namespace tilewright::segment
