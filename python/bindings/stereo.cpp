// What tilewright/_stereo.py stands on.
#include "python/bindings/arrays.h"
#include "python/bindings/progress.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <tilewright/stereo.h>

namespace tilewright::python {
namespace {

using Options = tw_stereo_options;
using Outputs = nb::typed<nb::dict, nb::str, nb::object>;

std::vector<nb::object> match(Call call, nb::handle left, nb::handle right, Options options,
                              const Outputs &outputs, nb::handle progress) {
    const std::array pair{call.input(left, "left"), call.input(right, "right")};
    constexpr std::array names{"out", "confidence", "filled"};
    std::array<Array, names.size()> arrays;
    std::array<const tw_view *, names.size()> views{};
    std::vector<nb::object> results(names.size(), nb::none());
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (outputs.contains(names[i])) {
            const tw_view shape =
                tw_image(nullptr, i == 2 ? TW_U8 : TW_F32, pair[0].view.width, pair[0].view.height, 1);
            arrays[i] = call.output(outputs[names[i]], shape, pair[0], names[i]);
            views[i] = &arrays[i].view;
            results[i] = arrays[i].object;
        }
    }
    Listener listener(progress);
    options.user = &listener;
    options.progress = [](void *user, double share) { return static_cast<Listener *>(user)->tell(share); };
    listener.check(without_gil([&] {
                       return tw_stereo(&call.context, &pair[0].view, &pair[1].view, &options, views[0],
                                        views[1], views[2]);
                   }),
                   call.context);
    return results;
}

std::pair<int, int> find_range(Call call, nb::handle left, nb::handle right, Options options) {
    const std::array pair{call.input(left, "left"), call.input(right, "right")};
    apps::check(without_gil([&] {
                    return tw_stereo_find_range(&call.context, &pair[0].view, &pair[1].view, &options);
                }),
                call.context);
    return {options.min_disparity, options.max_disparity};
}

std::pair<int, int> margins(const Options &options) {
    std::pair<int, int> both;
    tw_stereo_margins(&options, &both.second, &both.first);
    return both;
}

} // namespace

void bind_stereo(nb::module_ &module) {
    using namespace nb::literals;
    nb::class_<Options>(module, "_StereoOptions")
        .def("__init__", [](Options *place) { *place = {}; })
        .def_rw("has_range", &Options::has_range)
        .def_rw("min_disparity", &Options::min_disparity)
        .def_rw("max_disparity", &Options::max_disparity)
        .def_rw("vertical", &Options::vertical)
        .def_rw("height_scale", &Options::height_scale)
        .def_rw("height_offset", &Options::height_offset)
        .def_rw("has_no_data", &Options::has_no_data)
        .def_rw("no_data", &Options::no_data)
        .def_rw("memory", &Options::memory)
        .def("margins", margins, "Rows and columns.");
    module.def("_stereo", match, "call"_a, "left"_a.none(), "right"_a.none(), "options"_a, "outputs"_a,
               "progress"_a.none());
    module.def("_stereo_range", find_range, "call"_a, "left"_a.none(), "right"_a.none(), "options"_a);
}

} // namespace tilewright::python
