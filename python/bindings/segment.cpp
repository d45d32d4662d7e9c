// What tilewright/_segment.py stands on. It lets one thread at a time use a Segmenter.
#include "python/bindings/arrays.h"
#include "python/bindings/progress.h"

#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <tilewright/segment.h>

namespace tilewright::python {
namespace {

using Options = tw_segment_options;

/// An array's axes are z, y and x, or y and x.
tw_view as_volume(const Array &array) {
    const tw_view &given = array.view;
    if (array.dimensions == 4) {
        throw UsageError(
            "a volume has the shape (depth, height, width) or (height, width), not one of 4 axes");
    }
    if (array.dimensions == 2) {
        return given;
    }
    tw_view view = tw_volume(given.data, given.type, given.channels, given.width, given.height);
    view.memory = given.memory;
    view.pixel_stride = view.width > 1 ? given.channel_stride : view.pixel_stride;
    view.row_stride = view.height > 1 ? given.pixel_stride : view.row_stride;
    view.channel_stride = view.channels > 1 ? given.row_stride : view.channel_stride;
    return view;
}

class Segmenter {
public:
    Segmenter(const Call &call, nb::handle volume, const std::array<double, 3> &spacing)
        : call_(call), like_(call.input(volume, "volume")) {
        const tw_view view = as_volume(like_);
        tw_segmenter *created = nullptr;
        apps::check(
            without_gil([&] { return tw_segmenter_create(&call_.context, &view, spacing.data(), &created); }),
            call_.context);
        segmenter_.reset(created);
        // The library has its own copy.
        like_.object = view.memory == TW_HOST ? nb::none() : like_.object;
        like_.memory.reset();
    }

    std::tuple<bool, int, double, std::int64_t, double>
    run(Options options, const std::vector<std::int32_t> &seeds, nb::handle start, nb::handle progress) {
        const Array mask = start.is_none() ? Array{} : call_.input(start, "start");
        const tw_view view = as_volume(mask);
        Listener listener(progress);
        options.seeds = seeds.data();
        options.seed_count = static_cast<int>(seeds.size() / 3);
        options.start = start.is_none() ? nullptr : &view;
        options.user = &listener;
        options.progress = [](void *user, const tw_segment_progress *now) {
            return static_cast<Listener *>(user)->tell(now->iterations, now->awake_voxels);
        };
        tw_segment_result result{};
        listener.check(without_gil([&] {
                           return tw_segmenter_run(&call_.context, segmenter_.get(), &options, &result);
                       }),
                       call_.context);
        return {result.stopped != 0, result.iterations, result.time, result.voxels, result.volume};
    }

    template <tw_type Type, auto Fill>
    nb::object filled(nb::handle out) {
        tw_view shape = like_.view;
        shape.type = Type;
        const Array array = call_.output(out, shape, like_, "out");
        const tw_view view = as_volume(array);
        apps::check(without_gil([&] { return Fill(&call_.context, segmenter_.get(), &view); }),
                    call_.context);
        return array.object;
    }

private:
    Call call_;
    Array like_; ///< The volume's shape and kind.
    std::unique_ptr<tw_segmenter, decltype(&tw_segmenter_destroy)> segmenter_{nullptr, tw_segmenter_destroy};
};

} // namespace

void bind_segment(nb::module_ &module) {
    using namespace nb::literals;
    nb::class_<Options>(module, "_SegmentOptions")
        .def(
            "__init__",
            [](Options *place, double lower, double upper) { *place = tw_segment_defaults(lower, upper); },
            "lower"_a, "upper"_a)
        .def_rw("propagation", &Options::propagation)
        .def_rw("curvature", &Options::curvature)
        .def_rw("edge_weight", &Options::edge_weight)
        .def_rw("radius", &Options::radius)
        .def_rw("iterations", &Options::iterations);
    nb::class_<Segmenter>(module, "_Segmenter")
        .def(nb::init<const Call &, nb::handle, const std::array<double, 3> &>(), "call"_a, "volume"_a.none(),
             "spacing"_a)
        .def("run", &Segmenter::run, "options"_a, "seeds"_a, "start"_a.none(), "progress"_a.none())
        .def("mask", &Segmenter::filled<TW_U8, tw_segmenter_mask>, "out"_a.none())
        .def("level_set", &Segmenter::filled<TW_F32, tw_segmenter_level_set>, "out"_a.none());
}

} // namespace tilewright::python
