#include "apps/segment/edges.h"

#include "apps/common/calls.h"
#include "tilewright_segment_diffuse_2d.h"
#include "tilewright_segment_diffuse_3d.h"
#include "tilewright_segment_edge_speed_2d.h"
#include "tilewright_segment_edge_speed_3d.h"
#include "tilewright_segment_energy_2d.h"
#include "tilewright_segment_energy_3d.h"

#include <algorithm>
#include <bit>

namespace tilewright::segment {
namespace {

constexpr int smoothing_iterations = 5;
constexpr double conductance = 0.8;
constexpr float smoothing_time_step = 0.1F;

} // namespace

Edges::Edges(tw_context &context, const Grid &grid, const std::array<double, 3> &spacing, float least)
    : context_(context), grid_(grid), blocks_(grid.all()), least_(least) {
    std::ranges::transform(spacing, scale_.begin(), [](double step) { return static_cast<float>(1 / step); });
}

double Edges::mean_squared_gradient(const Held &volume) {
    const Table items = grid_.items(context_, blocks_, 1, 1);
    Table sums(context_, TW_F32, grid_.block[0], grid_.count());
    const auto energy = grid_.axes == 2 ? tilewright_segment_energy_2d : tilewright_segment_energy_3d;
    apps::check(energy(&context_, grid_.bounds(), &volume.view, items.view(), least_, scale_[0], scale_[1],
                       scale_[2], sums.view()),
                context_);
    double total = 0;
    for (const std::int32_t bits : sums.read(context_)) {
        total += std::bit_cast<float>(bits);
    }
    return total / grid_.size[0] / grid_.size[1] / grid_.size[2];
}

Held Edges::smooth(const Held &volume) {
    const Table items = grid_.items(context_, blocks_, 2);
    const auto diffuse = grid_.axes == 2 ? tilewright_segment_diffuse_2d : tilewright_segment_diffuse_3d;
    const std::array turns{on_target(context_, grid_.zeros(TW_F32)),
                           on_target(context_, grid_.zeros(TW_F32))};
    Held current = volume;
    for (int i = 0; i < smoothing_iterations; ++i) {
        const double spread = 2 * conductance * conductance * mean_squared_gradient(current);
        const auto falloff = static_cast<float>(-std::min<double>(1 / spread, largest_value));
        apps::check(diffuse(&context_, grid_.bounds(), &current.view, items.view(), least_, scale_[0],
                            scale_[1], scale_[2], falloff, smoothing_time_step, &turns[i % 2].view),
                    context_);
        current = turns[i % 2];
    }
    return current;
}

Held Edges::speed(const Held &smooth, const Speeds &plain, double weight) {
    const Table items = grid_.items(context_, blocks_, 3);
    const auto edge_speed =
        grid_.axes == 2 ? tilewright_segment_edge_speed_2d : tilewright_segment_edge_speed_3d;
    Held result = on_target(context_, grid_.zeros(TW_F32));
    apps::check(edge_speed(&context_, grid_.bounds(), &smooth.view, &plain.voxels.view, items.view(), least_,
                           scale_[0], scale_[1], scale_[2], plain.lower, plain.upper, plain.if_missing,
                           static_cast<float>(weight), &result.view),
                context_);
    return result;
}

} // namespace tilewright::segment
