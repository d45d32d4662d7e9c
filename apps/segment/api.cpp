// The C functions: their checks, and results in the caller's views.
#include "apps/common/calls.h"
#include "apps/segment/evolve.h"
#include "runtime/layout.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <optional>

struct tw_segmenter { // NOLINT(readability-identifier-naming): this is C's.
    tilewright::segment::Volume volume;
    int device; ///< -1 for the host.
    std::optional<tilewright::segment::Surface> surface;
};

namespace tilewright::segment {
namespace {

constexpr const char *name = "segment";
/// So that a list of all blocks fits one row of a view.
constexpr double most_voxels = 0x1p33;
constexpr double shortest_spacing = 1e-12, longest_spacing = 1e12, largest_weight = 1e12;

template <typename... Values>
void require(bool holds, fmt::format_string<Values...> message, Values &&...values) {
    if (!holds) {
        throw UsageError(fmt::format(message, std::forward<Values>(values)...));
    }
}

int device_of(const tw_context &context) {
    return context.target == TW_CUDA ? context.device : -1;
}

/// The view with its strides filled in.
tw_view checked(const tw_context &context, const tw_view *view, const char *what) {
    require(view != nullptr && view->data != nullptr, "the {} is null", what);
    require(tw_type_size(view->type) != 0, "the {} has the type {}, which is no tw_type", what,
            int{view->type});
    const Point size{view->width, view->height, view->channels};
    require(std::ranges::min(size) > 0 && std::max(size[0], size[1]) <= TW_SEGMENT_MAX_SIDE &&
                size[2] <= TW_SEGMENT_MAX_DEPTH && 1.0 * size[0] * size[1] * size[2] <= most_voxels,
            "the {} is {}; it may have from 1 to {} voxels along x and y, {} along z, and 2^33 in all", what,
            fmt::join(size, "x"), int{TW_SEGMENT_MAX_SIDE}, int{TW_SEGMENT_MAX_DEPTH});
    require(view->batch <= 1, "the {} is a batch of {}; give its slices as channels, as tw_volume does", what,
            view->batch);
    const tw_view whole = apps::part_of(*view, 0, 0, size[0], size[1]);
    if (view->memory != TW_HOST) {
        require(context.target == TW_CUDA, "the {} is on a device, which needs the target TW_CUDA", what);
        require(whole.pixel_stride == tw_type_size(view->type) && whole.row_stride > 0 &&
                    (size[2] == 1 || whole.channel_stride >= whole.row_stride),
                "the {} is on a device, so its strides must be positive, with x fastest and no gaps in a row",
                what);
    }
    return whole;
}

tw_view checked_like(const tw_context &context, const Grid &grid, const tw_view *view, tw_type type,
                     const char *what) {
    const tw_view whole = checked(context, view, what);
    const Point size{whole.width, whole.height, whole.channels};
    require(size == grid.size, "the {} is {}, but the volume is {}", what, fmt::join(size, "x"),
            fmt::join(grid.size, "x"));
    require(whole.type == type, "the {} must be {}", what, type == TW_U8 ? "u8" : "f32");
    return whole;
}

void check_segmenter(const tw_context &context, const tw_segmenter *segmenter) {
    require(segmenter != nullptr, "the segmenter is null");
    const auto place = [](int device) {
        return device < 0 ? "the host" : fmt::format("CUDA device {}", device);
    };
    require(segmenter->device == device_of(context), "the volume was loaded on {}, but this call is for {}",
            place(segmenter->device), place(device_of(context)));
}

std::vector<Point> checked_seeds(const Grid &grid, const tw_segment_options &options) {
    require(options.seed_count >= 0 && (options.seed_count == 0 || options.seeds != nullptr),
            "seed_count is {}, but there are no such seeds", options.seed_count);
    require(options.seed_count > 0 || options.start != nullptr, "give a seed or a starting mask");
    std::vector<Point> seeds(options.seed_count);
    for (const std::int32_t *given = options.seeds; Point &seed : seeds) {
        for (int axis = 0; axis < 3; ++axis) {
            seed[axis] = *given++;
        }
        require(std::ranges::min(seed) >= 0 && std::ranges::equal(seed, grid.size, std::less()),
                "the seed {} is outside the volume, which is {}; seeds are voxel indices from 0",
                fmt::join(seed, ","), fmt::join(grid.size, "x"));
    }
    return seeds;
}

void check_parameters(const tw_segment_options &options) {
    require(!std::isnan(options.lower) && !std::isnan(options.upper),
            "the interval is {} to {}; give numbers", options.lower, options.upper);
    require(options.lower <= options.upper, "the interval is reversed: lower is {} and upper is {}",
            options.lower, options.upper);
    const auto within = [](const char *what, double value, double least) {
        require(value >= least && value <= largest_weight, "{} is {}; it may be from {:g} to {:g}", what,
                value, least, largest_weight);
    };
    within("propagation", options.propagation, -largest_weight);
    within("curvature", options.curvature, 0);
    within("the edge weight", options.edge_weight, -largest_weight);
    within("the radius", options.radius, 0);
    require(options.iterations >= 0, "iterations is {}; give 0 to run until the front stops",
            options.iterations);
    require(options.propagation != 0 || options.curvature != 0,
            "propagation and curvature are both 0, so nothing would move; the default of each is 1");
}

std::int64_t count_inside(const Grid &grid, const Surface &surface) {
    const tw_view field = grid.interior(surface.field.view);
    std::int64_t count = 0;
    for (const int number : surface.blocks) {
        grid.each_row(number, [&](int x, int y, int z, int length) {
            count += std::ranges::count_if(std::span(apps::row_of<std::int16_t>(field, y, z) + x, length),
                                           [](std::int16_t value) { return value >= far; });
        });
    }
    return count;
}

std::string why_it_vanished(const tw_context &context, const Volume &volume, std::span<const Point> seeds,
                            const tw_segment_options &options) {
    if (options.propagation <= 0) {
        return fmt::format("with a propagation of {}, nothing in the interval pushes it outwards",
                           options.propagation);
    }
    for (const Point &seed : seeds) {
        if (const double value = volume.value_at(context, seed);
            std::isnan(value) || value < options.lower || value > options.upper) {
            return fmt::format("the seed {} has the value {:g}, which is outside the interval {} to {}",
                               fmt::join(seed, ","), value, options.lower, options.upper);
        }
    }
    return fmt::format(
        "the speed from the interval {} to {} did not hold it against a curvature of {}; start "
        "larger, widen the interval or lower the curvature",
        options.lower, options.upper, options.curvature);
}

tw_segment_result run(tw_context &context, tw_segmenter &segmenter, const tw_segment_options &options) {
    Volume &volume = segmenter.volume;
    check_parameters(options);
    const std::vector<Point> seeds = checked_seeds(volume.grid, options);
    Held mask;
    if (options.start != nullptr) {
        mask = on_host(context,
                       {checked_like(context, volume.grid, options.start, TW_U8, "starting mask"), nullptr});
    }
    segmenter.surface.reset();
    Surface start =
        start_surface(volume, seeds, options.radius > 0 ? options.radius : 2 * volume.longest_step(),
                      options.start != nullptr ? &mask.view : nullptr);
    if (start.blocks.empty()) {
        throw Error("the starting mask is empty");
    }
    tw_segment_result result{};
    Surface surface = evolve(context, volume, std::move(start), options, result);
    result.voxels = count_inside(volume.grid, surface);
    result.volume =
        static_cast<double>(result.voxels) * volume.spacing[0] * volume.spacing[1] * volume.spacing[2];
    if (result.voxels == 0) {
        throw Error("the surface vanished: " + why_it_vanished(context, volume, seeds, options));
    }
    segmenter.surface = std::move(surface);
    return result;
}

const Surface &last_surface(const tw_context &context, const tw_segmenter *segmenter) {
    check_segmenter(context, segmenter);
    if (!segmenter->surface) {
        throw UsageError("there is no surface; tw_segmenter_run must succeed first");
    }
    return *segmenter->surface;
}

tw_view checked_output(const tw_context &context, const Grid &grid, const tw_view *view, tw_type type,
                       const char *what) {
    const tw_view whole = checked_like(context, grid, view, type, what);
    require(!runtime::Layout::of(whole).overlaps_itself(), "the strides of the {} make its voxels overlap",
            what);
    return whole;
}

/// Writes convert(value) for each value of a field on the host, slice by slice.
template <typename T, typename Convert>
void write(const tw_context &context, const Grid &grid, const Held &field, const tw_view &output,
           const Convert &convert) {
    const tw_view from = grid.interior(field.view);
    apps::parallel_for(context, grid.size[2], [&](int z, tw_context &own) {
        std::vector<T> slice(std::size_t{1} * from.width * from.height);
        for (int y = 0; y < from.height; ++y) {
            std::ranges::transform(std::span(apps::row_of<std::int16_t>(from, y, z), from.width),
                                   &slice[std::size_t{1} * y * from.width], convert);
        }
        tw_view to = output;
        to.data = apps::row_of<char>(output, 0, z);
        to.channels = 1;
        apps::copy(own, tw_image(slice.data(), output.type, from.width, from.height, 1), to);
    });
}

} // namespace
} // namespace tilewright::segment

using namespace tilewright;
using namespace tilewright::segment;

tw_status tw_segmenter_create(tw_context *context, const tw_view *volume, const double *spacing,
                              tw_segmenter **segmenter) {
    return apps::guarded(context, name, [&](tw_context &used) {
        require(segmenter != nullptr, "the place for the segmenter is null");
        *segmenter = nullptr;
        const tw_view whole = checked(used, volume, "volume");
        std::array<double, 3> steps{1, 1, 1};
        std::copy_n(spacing, spacing != nullptr ? steps.size() : 0, steps.begin());
        require(std::ranges::all_of(
                    steps, [](double step) { return step >= shortest_spacing && step <= longest_spacing; }),
                "the spacing is {}; each step may be from {:g} to {:g}", fmt::join(steps, ", "),
                shortest_spacing, longest_spacing);
        *segmenter =
            new tw_segmenter{{used, on_host(used, {whole, nullptr}).view, steps}, device_of(used), {}};
    });
}

void tw_segmenter_destroy(tw_segmenter *segmenter) {
    delete segmenter;
}

tw_status tw_segmenter_run(tw_context *context, tw_segmenter *segmenter, const tw_segment_options *options,
                           tw_segment_result *result) {
    return apps::guarded(context, name, [&](tw_context &used) {
        check_segmenter(used, segmenter);
        require(options != nullptr, "the options are null");
        const tw_segment_result outcome = run(used, *segmenter, *options);
        if (result != nullptr) {
            *result = outcome;
        }
    });
}

tw_status tw_segmenter_mask(tw_context *context, tw_segmenter *segmenter, const tw_view *mask) {
    return apps::guarded(context, name, [&](tw_context &used) {
        const Surface &surface = last_surface(used, segmenter);
        const Grid &grid = segmenter->volume.grid;
        write<std::uint8_t>(used, grid, surface.field, checked_output(used, grid, mask, TW_U8, "mask"),
                            [](std::int16_t value) { return static_cast<std::uint8_t>(value >= far); });
    });
}

tw_status tw_segmenter_level_set(tw_context *context, tw_segmenter *segmenter, const tw_view *level_set) {
    return apps::guarded(context, name, [&](tw_context &used) {
        const Surface &surface = last_surface(used, segmenter);
        Volume &volume = segmenter->volume;
        const tw_view output = checked_output(used, volume.grid, level_set, TW_F32, "level set");
        const auto unit = static_cast<float>(volume.shortest_step() / layer);
        write<float>(used, volume.grid, with_layers(used, volume, surface), output,
                     [unit](std::int16_t value) { return static_cast<float>(far - value) * unit; });
    });
}
