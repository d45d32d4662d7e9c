#include "cell_spu_backend/work_list.h"

#include "generators/error.h"
#include "runtime/program.h"

#include <fmt/format.h>

namespace tilewright::spu {

Algorithm over_work_list(Algorithm algorithm, const std::vector<int> &window) {
    constexpr const char *name = "items";
    if (window.size() < 2 || window.size() > runtime::max_dimensions || std::ranges::min(window) < 1 ||
        std::ranges::max(window) > runtime::max_channels) {
        throw UsageError(
            fmt::format("the window of a work list is {}; give 2 or 3 sides from 1 to {}, as in 8x8",
                        fmt::join(window, "x"), runtime::max_channels));
    }
    for (auto &[output, image] : algorithm.outputs) {
        const auto channels = static_cast<int>(image.channels.defined() ? fixed_or(image.channels, 0) : 0);
        const bool has_depth = window.size() == 3;
        if (has_depth ? image.func.dimensions() < 3 || (channels != 0 && channels != window[2])
                      : channels == 0) {
            throw UsageError(
                fmt::format("a window of {} does not suit {}; give a third side if its third dimension is "
                            "open, and none if its channels are fixed",
                            fmt::join(window, "x"), output));
        }
        // An output is as large as its caller likes.
        image.width = image.height = Expr();
    }
    const auto is_taken = [&](const Algorithm::Input &input) { return input.buffer.name() == name; };
    if (std::ranges::any_of(algorithm.inputs, is_taken) ||
        std::ranges::count(algorithm.outputs, name, &Algorithm::Output::name) != 0) {
        throw UsageError(
            fmt::format("the work list is named {}, and so is an image; rename the image", name));
    }
    algorithm.inputs.push_back({Halide::Parameter(Halide::Int(32), true, 2, name), 1});
    algorithm.work_window = window;
    return algorithm;
}

} // namespace tilewright::spu
