#include "runtime/peaks.h"
#include "apps/common/calls.h"
#include "python/bindings/pipeline.h"
#include "runtime/names.h"

#include <algorithm>

namespace tilewright::python {
namespace {

using Pick = std::function<tw_status(tw_context *, const tw_view *, tw_peak *, int capacity, int *count)>;

nb::object peaks(nb::handle scores, int most, const Pick &pick) {
    if (most < 1) {
        throw UsageError("count must be at least 1");
    }
    Call call(scores);
    const Array array = call.input(scores, "scores");
    const auto capacity =
        static_cast<int>(std::min<std::int64_t>(most, std::int64_t{array.view.width} * array.view.height));
    const Array found =
        new_array(tw_image(nullptr, TW_F64, sizeof(tw_peak) / sizeof(double), capacity, 1), 2);
    int count = 0;
    {
        const nb::gil_scoped_release released;
        apps::check(
            pick(&call.context, &array.view, static_cast<tw_peak *>(found.view.data), capacity, &count),
            call.context);
    }
    return found.object[nb::slice(count)].attr("copy")();
}

} // namespace

void bind_peaks(nb::module_ &module) {
    using namespace nb::literals;
    module.def(
        "corners",
        [](nb::handle response, int most, double quality, double distance) {
            return peaks(
                response, most,
                [=](tw_context *context, const tw_view *view, tw_peak *found, int capacity, int *count) {
                    return tw_pick_corners(context, view, quality, distance, found, capacity, count);
                });
        },
        "response"_a, "count"_a = 1000, "quality"_a = 0.01, "distance"_a = 10.0,
        "The strongest corners in the result of `harris`, as rows of x, y and score.\n\n"
        "As in OpenCV's goodFeaturesToTrack, each scores more than the share `quality` of the best,\n"
        "and is at least `distance` from any stronger one.",
        nb::sig("def corners(response: object, count: int = 1000, quality: float = 0.01, distance: float = "
                "10.0) -> "
                "numpy.typing.NDArray[numpy.float64]"));
    module.def(
        "matches",
        [](nb::handle scores, int most, nb::handle word, double distance) {
            const auto method = static_cast<tw_method>(scalar_of(word, "method", method_names));
            return peaks(
                scores, most,
                [=](tw_context *context, const tw_view *view, tw_peak *found, int capacity, int *count) {
                    return tw_best_matches(context, view, method, distance, found, capacity, count);
                });
        },
        "scores"_a, "count"_a = 1, "method"_a = "ccoeff_normed", "distance"_a = 10.0,
        "The best places in the result of `match_template`, between pixels, as rows of x, y and score.",
        nb::sig("def matches(scores: object, count: int = 1, method: str = 'ccoeff_normed', distance: float "
                "= 10.0) -> "
                "numpy.typing.NDArray[numpy.float64]"));
}

} // namespace tilewright::python
