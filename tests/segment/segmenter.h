// The C functions on the reference's volumes, for the tests and the benchmark. Failures throw.
#pragma once

#include "apps/common/calls.h"
#include "reference/segment.h"
#include "tilewright/segment.h"

#include <cmath>
#include <memory>

namespace tilewright::test {

using Voxel = std::array<int, 3>;

/// A volume whose voxels are value(x, y, z).
template <typename Value>
reference::Volume volume_of(const Voxel &size, const std::array<double, 3> &spacing, const Value &value) {
    reference::Volume volume{size, spacing, {}};
    for (int z = 0; z < size[2]; ++z) {
        for (int y = 0; y < size[1]; ++y) {
            for (int x = 0; x < size[0]; ++x) {
                volume.voxels.push_back(static_cast<float>(value(x, y, z)));
            }
        }
    }
    return volume;
}

inline tw_view view_of(const void *data, tw_type type, const Voxel &size) {
    return tw_volume(data, type, size[0], size[1], size[2]);
}

/// They point to the growth's seeds.
inline tw_segment_options options_of(const reference::Growth &growth, int iterations = 0) {
    tw_segment_options options = tw_segment_defaults(growth.lower, growth.upper);
    options.seeds = growth.seeds.empty() ? nullptr : growth.seeds[0].data();
    options.seed_count = static_cast<int>(growth.seeds.size());
    options.radius = growth.radius;
    options.curvature = growth.curvature;
    options.propagation = growth.propagation;
    options.edge_weight = growth.edge_weight;
    options.iterations = iterations;
    return options;
}

class Segmenter {
public:
    Segmenter(const tw_view &volume, const std::array<double, 3> &spacing, const tw_context &given = {})
        : context(given), size_{volume.width, volume.height, volume.channels} {
        tw_segmenter *loaded = nullptr;
        apps::check(tw_segmenter_create(&context, &volume, spacing.data(), &loaded), context);
        handle.reset(loaded, tw_segmenter_destroy);
    }
    explicit Segmenter(const reference::Volume &volume, const tw_context &given = {})
        : Segmenter(view_of(volume.voxels.data(), TW_F32, volume.size), volume.spacing, given) {}

    tw_segment_result run_with(const tw_segment_options &options) {
        tw_segment_result result{};
        apps::check(tw_segmenter_run(&context, handle.get(), &options, &result), context);
        return result;
    }
    tw_segment_result run(const reference::Growth &growth, int iterations = 0) {
        return run_with(options_of(growth, iterations));
    }

    reference::Mask mask() { return filled<std::uint8_t>(tw_segmenter_mask, TW_U8); }
    std::vector<float> level_set() { return filled<float>(tw_segmenter_level_set, TW_F32); }

    tw_context context;
    std::shared_ptr<tw_segmenter> handle;

private:
    template <typename T>
    std::vector<T> filled(decltype(&tw_segmenter_mask) fill, tw_type type) {
        std::vector<T> voxels(std::size_t{1} * size_[0] * size_[1] * size_[2]);
        const tw_view view = view_of(voxels.data(), type, size_);
        apps::check(fill(&context, handle.get(), &view), context);
        return voxels;
    }

    Voxel size_;
};

} // namespace tilewright::test
