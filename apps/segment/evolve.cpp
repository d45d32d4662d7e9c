#include "apps/segment/evolve.h"

#include "apps/common/calls.h"
#include "apps/segment/sleep.h"
#include "tilewright_segment_step_2d.h"
#include "tilewright_segment_step_3d.h"
#include "tilewright_segment_step_3d_i16.h"
#include "tilewright_segment_survey_2d.h"
#include "tilewright_segment_survey_3d.h"
#include "tilewright_segment_survey_3d_i16.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tilewright::segment {
namespace {

/// Between two surveys, and so between two waits for a GPU.
constexpr int steps_per_review = 8;
/// How many of ITK's time steps make one, when only the place of rest matters. Beyond this the front starts
/// to jump thin walls.
constexpr double haste = 10;
/// A block that gains or loses fewer voxels than this in one of ITK's steps is at rest.
constexpr double least_drift = 5e-4;

/// The generators' variant for a volume, with the arguments that hold for a whole run.
class Stages {
public:
    Stages(tw_context &context, const Volume &volume, Speeds speeds)
        : context_(context), grid_(volume.grid), speeds_(std::move(speeds)) {
        if (grid_.axes == 2) {
            step_ = tilewright_segment_step_2d;
            survey_ = tilewright_segment_survey_2d;
        } else if (speeds_.voxels.view.type == TW_I16) {
            step_ = tilewright_segment_step_3d_i16;
            survey_ = tilewright_segment_survey_3d_i16;
        }
        for (int axis = 0; axis < grid_.axes; ++axis) {
            scale_[axis] = static_cast<float>(volume.shortest_step() / volume.spacing[axis]);
        }
    }

    [[nodiscard]] Table items(std::span<const int> blocks) const { return grid_.items(context_, blocks, 3); }

    /// The weights include the time step.
    void step(const Table &items, const Held &from, const Held &to, double propagation, double curvature,
              bool keeps_layers) {
        apps::check(step_(&context_, grid_.bounds(), &from.view, &speeds_.voxels.view, items.view(),
                          speeds_.lower, speeds_.upper, speeds_.if_missing, static_cast<float>(propagation),
                          static_cast<float>(curvature), scale_[0], scale_[1], scale_[2],
                          keeps_layers ? 1 : 0, &to.view),
                    context_);
    }

    /// Gives the greatest speed at the surface in the blocks that were awake.
    double review(const Held &field, Sleep &sleep, bool grows) {
        // These are the speeds of whole voxels. A front that grows comes to rest before it has that of a
        // wall.
        const float wall_speed = grows && speeds_.peak > 0 ? static_cast<float>(speeds_.peak) : largest_value;
        const Table items = grid_.items(context_, sleep.awake(), 2, survey_rows);
        Table survey(context_, TW_I32, grid_.block[0], items.view()->height * survey_rows);
        apps::check(survey_(&context_, grid_.bounds(), &field.view, &speeds_.voxels.view, items.view(),
                            speeds_.lower, speeds_.upper, speeds_.if_missing, wall_speed, survey.view()),
                    context_);
        return sleep.review(survey.read(context_));
    }

private:
    tw_context &context_;
    const Grid &grid_;
    Speeds speeds_;
    decltype(&tilewright_segment_step_3d) step_ = tilewright_segment_step_3d;
    decltype(&tilewright_segment_survey_3d) survey_ = tilewright_segment_survey_3d;
    std::array<float, 3> scale_{};
};

/// In ITK's step, the fastest voxel moves by a layer over twice the number of axes. Curvature spreads like
/// heat, and has that equation's limit.
double time_step(const Volume &volume, const tw_segment_options &options, double speed) {
    const double layers = std::abs(options.propagation) * speed / volume.shortest_step();
    double diffusion = 0;
    for (int axis = 0; axis < volume.grid.axes; ++axis) {
        diffusion += 2 * options.curvature / std::pow(volume.spacing[axis], 2);
    }
    const int axes = volume.grid.axes;
    const double rate = options.iterations == 0 ? std::max(2 * axes * layers / haste, diffusion)
                                                : std::max(2 * axes * layers, (axes * layers) + diffusion);
    return rate > 0 ? 1 / rate : 0;
}

Held copy_of(const Grid &grid, const Surface &surface) {
    Held copy = grid.zeros(TW_I16);
    const tw_view from = grid.interior(surface.field.view);
    const tw_view to = grid.interior(copy.view);
    for (const int number : surface.blocks) {
        grid.each_row(number, [&](int x, int y, int z, int length) {
            std::copy_n(apps::row_of<std::int16_t>(from, y, z) + x, length,
                        apps::row_of<std::int16_t>(to, y, z) + x);
        });
    }
    return copy;
}

void report(const tw_segment_options &options, const Grid &grid, const Sleep &sleep, int iterations) {
    const tw_segment_progress progress{iterations, std::ssize(sleep.awake()) * grid.block[0] * grid.block[1] *
                                                       grid.block[2]};
    if (options.progress != nullptr && options.progress(options.user, &progress) != 0) {
        throw apps::Failure(TW_CANCELLED, fmt::format("cancelled after {} iterations", iterations));
    }
}

} // namespace

Surface evolve(tw_context &context, Volume &volume, Surface start, const tw_segment_options &options,
               tw_segment_result &result) {
    const Grid &grid = volume.grid;
    Stages stages(context, volume, volume.speeds(context, options));
    Held field = on_target(context, start.field);
    Held spare = on_target(context, context.target == TW_CUDA ? start.field : copy_of(grid, start));
    start.field = {};
    Sleep sleep(grid, std::move(start.blocks),
                least_drift * steps_per_review * (options.iterations == 0 ? haste : 1));
    const int limit = options.iterations == 0 ? INT32_MAX : options.iterations;
    const double layer_length = volume.shortest_step();
    for (;;) {
        const double fastest = stages.review(field, sleep, options.propagation > 0);
        report(options, grid, sleep, result.iterations);
        result.stopped = sleep.awake().empty() ? 1 : 0;
        if (result.stopped != 0 || result.iterations == limit) {
            break;
        }
        const double dt = time_step(volume, options, fastest);
        const Table items = stages.items(sleep.awake());
        for (int i = 0; i < steps_per_review && result.iterations < limit; ++i) {
            stages.step(items, field, spare, options.propagation * dt / layer_length,
                        options.curvature * dt / (layer_length * layer_length), false);
            std::swap(field, spare);
            ++result.iterations;
            result.time += dt;
        }
    }
    return {on_host(context, field), sleep.reached()};
}

Held with_layers(tw_context &context, Volume &volume, const Surface &surface) {
    Stages stages(context, volume, volume.speeds(context, tw_segment_defaults(0, 0)));
    const Held layers = on_target(context, volume.grid.zeros(TW_I16));
    stages.step(stages.items(volume.grid.around(surface.blocks)), on_target(context, surface.field), layers,
                0, 0, true);
    return on_host(context, layers);
}

} // namespace tilewright::segment
