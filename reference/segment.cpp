#include "reference/segment.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tilewright::reference {
namespace {

using Voxel = std::array<int, 3>;
using Place = std::array<double, 3>;

/// Beyond a face of the volume, that of the nearest voxel.
std::size_t index_of(const Voxel &size, const Voxel &at) {
    const auto kept = [&](int axis) -> std::size_t { return std::clamp(at[axis], 0, size[axis] - 1); };
    return kept(0) + (size[0] * (kept(1) + (size[1] * kept(2))));
}

template <typename Visit>
void each_voxel(const Voxel &size, const Visit &visit) {
    for (int z = 0; z < size[2]; ++z) {
        for (int y = 0; y < size[1]; ++y) {
            for (int x = 0; x < size[0]; ++x) {
                visit(Voxel{x, y, z});
            }
        }
    }
}

template <typename Value>
double interpolated(const Place &place, const Value &value) {
    double total = 0;
    each_voxel({2, 2, 2}, [&](Voxel corner) {
        double weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
            corner[axis] += static_cast<int>(std::floor(place[axis]));
            weight *= 1 - std::abs(place[axis] - corner[axis]);
        }
        total += weight * value(corner);
    });
    return total;
}

Voxel beside(Voxel at, int axis, int side) {
    at[axis] += side;
    return at;
}

/// What changes one active voxel. Lengths are in shortest steps, and a rate is for a whole time step.
class ActiveVoxel {
public:
    ActiveVoxel(const Volume &volume, const Growth &growth, const std::vector<double> &level, const Voxel &at)
        : volume_(volume), growth_(growth), level_(level), at_(at), axes_(volume.size[2] == 1 ? 2 : 3),
          shortest_(*std::min_element(volume.spacing.begin(), volume.spacing.begin() + axes_)) {}

    [[nodiscard]] double change(double time_step) const {
        const double propagation = growth_.propagation * time_step / shortest_;
        const double curvature = growth_.curvature * time_step / shortest_ / shortest_;
        const auto [sampled, steepness] = speed_at_surface();
        const double speed = propagation * sampled;
        const double gradient = upwind_gradient(speed > 0 ? 1 : -1);
        double stiffness = ((2 * std::abs(speed)) + (std::abs(propagation) * steepness)) * gradient;
        for (int axis = 0; axis < axes_; ++axis) {
            stiffness += 2 * curvature / step(axis) / step(axis);
        }
        return std::clamp(((curvature * bending()) - (speed * gradient)) / std::max(stiffness, 1.0), -0.5,
                          0.5);
    }

private:
    [[nodiscard]] double step(int axis) const { return volume_.spacing[axis] / shortest_; }
    [[nodiscard]] double level(const Voxel &at) const { return level_[index_of(volume_.size, at)]; }

    [[nodiscard]] double speed(const Voxel &at) const {
        const double value = volume_.voxels[index_of(volume_.size, at)];
        return value < (growth_.lower + growth_.upper) / 2 ? value - growth_.lower : growth_.upper - value;
    }

    [[nodiscard]] double derivative(const Voxel &at, int axis) const {
        return (level(beside(at, axis, 1)) - level(beside(at, axis, -1))) / 2 / step(axis);
    }

    [[nodiscard]] double second_derivative(int i, int j) const {
        const Voxel after = beside(at_, i, 1);
        const Voxel before = beside(at_, i, -1);
        return i == j ? (level(after) + level(before) - (2 * level(at_))) / step(i) / step(i)
                      : (derivative(after, j) - derivative(before, j)) / 2 / step(i);
    }

    [[nodiscard]] double bending() const {
        double sum = 0;
        double length = 0;
        std::vector<double> seconds;
        for (int i = 0; i < axes_; ++i) {
            length += std::pow(derivative(at_, i), 2);
            seconds.push_back(second_derivative(i, i));
            for (int j = 0; j < axes_; ++j) {
                sum += (second_derivative(j, j) * std::pow(derivative(at_, i), 2)) -
                       (derivative(at_, i) * derivative(at_, j) * second_derivative(i, j));
            }
        }
        const double all = std::reduce(seconds.begin(), seconds.end());
        return length > 0 ? sum / length
                          : all - (all > 0 ? std::ranges::max(seconds) : std::ranges::min(seconds));
    }

    [[nodiscard]] double upwind_gradient(int way) const {
        double squared = 0;
        for (int axis = 0; axis < axes_; ++axis) {
            for (const int side : {-1, 1}) {
                const double drop = way * (level(at_) - level(beside(at_, axis, side)));
                squared += std::pow(std::max(drop, 0.0) / step(axis), 2);
            }
        }
        return std::sqrt(squared);
    }

    /// And a bound on its derivative by this voxel's value.
    [[nodiscard]] std::pair<double, double> speed_at_surface() const {
        const double own = level(at_);
        Place slope{};
        double length = 1e-9;
        for (int axis = 0; axis < axes_; ++axis) {
            const double after = level(beside(at_, axis, 1));
            const double before = level(beside(at_, axis, -1));
            const bool is_ahead = (after < 0) == (before < 0) ? std::abs(after - own) > std::abs(own - before)
                                                              : (after < 0) != (own < 0);
            slope[axis] = is_ahead ? after - own : own - before;
            length += slope[axis] * slope[axis];
        }
        Place place{};
        double steepness = 0;
        for (int axis = 0; axis < 3; ++axis) {
            place[axis] = at_[axis] - std::clamp(slope[axis] * own / length, -1.0, 1.0);
            const Voxel next = beside(at_, axis, (slope[axis] < 0) == (own < 0) ? -1 : 1);
            steepness += std::abs(slope[axis] * (speed(next) - speed(at_))) / length;
        }
        return {interpolated(place, [&](const Voxel &corner) { return speed(corner); }), steepness};
    }

    const Volume &volume_;
    const Growth &growth_;
    const std::vector<double> &level_;
    Voxel at_;
    int axes_;
    double shortest_;
};

/// Gives each voxel that was not active a distance of 1 more than the least of `distance` beside it.
template <typename Distance>
std::vector<double> next_layer(const Voxel &size, const std::vector<double> &before,
                               std::vector<double> level, const Distance &distance) {
    each_voxel(size, [&](const Voxel &at) {
        const std::size_t own = index_of(size, at);
        const double side = before[own] > 0 ? 1 : -1;
        for (int way = 0; way < 6 && std::abs(before[own]) > 0.5; ++way) {
            const std::size_t other = index_of(size, beside(at, way / 2, way % 2 == 0 ? -1 : 1));
            level[own] = side * std::min(side * level[own], 1 + distance(other, side));
        }
    });
    return level;
}

} // namespace

std::vector<double> sparse_field_step(const Volume &volume, const Growth &growth, std::vector<double> level,
                                      double time_step) {
    const std::vector<double> before = level;
    each_voxel(volume.size, [&](const Voxel &at) {
        double &value = level[index_of(volume.size, at)];
        value = std::abs(value) <= 0.5 ? value + ActiveVoxel(volume, growth, before, at).change(time_step)
                                       : std::copysign(2.5, value);
    });
    // Where the two sides meet with no active voxel between them, the surface lies half way.
    const std::vector<double> first =
        next_layer(volume.size, before, level, [&](std::size_t other, double side) {
            return std::abs(before[other]) <= 0.5 ? side * level[other] : std::max(side * level[other], -0.5);
        });
    return next_layer(volume.size, before, first,
                      [&](std::size_t other, double) { return std::abs(first[other]); });
}

double dice(const Mask &a, const Mask &b) {
    double shared = 0;
    double total = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        shared += a[i] != 0 && b.at(i) != 0 ? 2 : 0;
        total += (a[i] != 0 ? 1 : 0) + (b.at(i) != 0 ? 1 : 0);
    }
    return total > 0 ? shared / total : 1;
}

Volume resampled(const Volume &volume, const std::array<int, 3> &size) {
    Volume result{size, {}, {}};
    Place step{};
    for (int axis = 0; axis < 3; ++axis) {
        step[axis] = (volume.size[axis] - 1.0) / (size[axis] - 1);
        result.spacing[axis] = volume.spacing[axis] * step[axis];
    }
    each_voxel(size, [&](const Voxel &at) {
        const double value =
            interpolated({at[0] * step[0], at[1] * step[1], at[2] * step[2]},
                         [&](const Voxel &corner) { return volume.voxels[index_of(volume.size, corner)]; });
        result.voxels.push_back(static_cast<float>(value));
    });
    return result;
}

} // namespace tilewright::reference
