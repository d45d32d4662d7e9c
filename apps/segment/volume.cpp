#include "apps/segment/volume.h"

#include "apps/common/calls.h"
#include "apps/segment/edges.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tilewright::segment {
namespace {

/// Calls row(y, z, samples) for each row of a view, in parallel over `z`, with that row packed and aligned.
template <typename T, typename Row>
void each_row(const tw_context &context, const tw_view &view, const Row &row) {
    apps::parallel_for(context, view.channels, [&](int z, tw_context &) {
        std::vector<T> samples(view.width);
        for (int y = 0; y < view.height; ++y) {
            const char *first = apps::row_of<char>(view, y, z);
            if (view.pixel_stride == sizeof(T)) {
                std::memcpy(samples.data(), first, samples.size() * sizeof(T));
            } else {
                for (int x = 0; x < view.width; ++x) {
                    std::memcpy(&samples[x], first + (x * view.pixel_stride), sizeof(T));
                }
            }
            row(y, z, samples);
        }
    });
}

float bounded(double value) {
    return static_cast<float>(std::clamp<double>(value, -largest_value, largest_value));
}

template <typename T>
std::pair<double, double> finite_range(const tw_context &context, const tw_view &view) {
    std::vector<T> least(view.channels, std::numeric_limits<T>::max());
    std::vector<T> greatest(view.channels, std::numeric_limits<T>::lowest());
    each_row<T>(context, view, [&](int, int z, const std::vector<T> &samples) {
        T low = least[z];
        T high = greatest[z];
        for (const T value : samples) {
            if (std::is_integral_v<T> || std::isfinite(value)) {
                low = std::min(low, value);
                high = std::max(high, value);
            }
        }
        least[z] = low;
        greatest[z] = high;
    });
    return {std::ranges::min(least), std::ranges::max(greatest)};
}

} // namespace

template <typename T>
void Volume::load(const tw_context &context, const tw_view &view) {
    std::tie(least_, greatest_) = finite_range<T>(context, view);
    const bool is_short = std::is_integral_v<T> && grid.axes == 3 && greatest_ - least_ <= UINT16_MAX;
    offset_ = is_short && (least_ < INT16_MIN || greatest_ > INT16_MAX) ? least_ - INT16_MIN : 0;
    const Held host = grid.zeros(is_short ? TW_I16 : TW_F32);
    const tw_view to = grid.interior(host.view);
    each_row<T>(context, view, [&](int y, int z, const std::vector<T> &samples) {
        if (is_short) {
            // Only the low 16 bits of the difference matter.
            std::ranges::transform(samples, apps::row_of<std::int16_t>(to, y, z),
                                   [offset = static_cast<std::int64_t>(offset_)](T value) {
                                       return static_cast<std::int16_t>(static_cast<std::int64_t>(value) -
                                                                        offset);
                                   });
        } else {
            std::ranges::transform(samples, apps::row_of<float>(to, y, z), [](T value) {
                return std::isfinite(value) ? bounded(value) : missing_value;
            });
        }
    });
    voxels_ = on_target(context, host);
}

Volume::Volume(const tw_context &context, const tw_view &view, const std::array<double, 3> &steps)
    : grid(context, {view.width, view.height, view.channels}), spacing(steps) {
    // In the order of tw_type.
    constexpr std::array loaders{&Volume::load<std::uint8_t>,  &Volume::load<std::int8_t>,
                                 &Volume::load<std::uint16_t>, &Volume::load<std::int16_t>,
                                 &Volume::load<std::uint32_t>, &Volume::load<std::int32_t>,
                                 &Volume::load<float>,         &Volume::load<double>};
    (this->*loaders.at(view.type - TW_U8))(context, view);
}

double Volume::shortest_step() const {
    return std::ranges::min(std::span(spacing).first(grid.axes));
}

double Volume::longest_step() const {
    return std::ranges::max(std::span(spacing).first(grid.axes));
}

double Volume::value_at(const tw_context &context, const Point &voxel) const {
    tw_view one = apps::part_of(grid.interior(voxels_.view), voxel[0], voxel[1], 1, 1);
    one.data = apps::row_of<char>(one, 0, voxel[2]);
    one.channels = 1;
    const Held host = on_host(context, {one, nullptr});
    if (one.type == TW_I16) {
        return *apps::row_of<std::int16_t>(host.view, 0) + offset_;
    }
    const float value = *apps::row_of<float>(host.view, 0);
    return value == missing_value ? NAN : value;
}

Held Volume::floats(const tw_context &context) const {
    if (voxels_.view.type == TW_F32) {
        return voxels_;
    }
    const Held shorts = on_host(context, voxels_);
    const Held host = grid.zeros(TW_F32);
    each_row<std::int16_t>(context, shorts.view, [&](int y, int z, const std::vector<std::int16_t> &samples) {
        std::ranges::copy(samples, apps::row_of<float>(host.view, y, z));
    });
    return on_target(context, host);
}

Speeds Volume::speeds(tw_context &context, const tw_segment_options &options) {
    const double lower = bounded(options.lower - offset_);
    const double upper = bounded(options.upper - offset_);
    const double least = bounded(least_ - offset_);
    const double peak = std::min({(upper - lower) / 2, bounded(greatest_ - offset_) - lower, upper - least});
    // The surface rests half way between a missing voxel and one of the greatest speed.
    Speeds plain{voxels_, static_cast<float>(lower), static_cast<float>(upper),
                 peak > 0 ? static_cast<float>(-peak) : -1, peak};
    if (options.edge_weight == 0) {
        return plain;
    }
    Edges edges(context, grid, spacing, static_cast<float>(least));
    if (smooth_.memory == nullptr) {
        floats_ = floats(context);
        smooth_ = edges.smooth(floats_);
    }
    // This interval turns each value into itself.
    return {edges.speed(smooth_, {floats_, plain.lower, plain.upper, plain.if_missing, peak},
                        options.edge_weight),
            0, 2 * largest_value, plain.if_missing, peak};
}

} // namespace tilewright::segment
