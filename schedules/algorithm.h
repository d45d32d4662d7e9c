// A pipeline as every front end hands it to the schedulers: Halide Funcs, and what a caller passes.
#pragma once

#include "generators/values.h"

#include <span>

namespace tilewright {

struct Algorithm {
    struct Input {
        Halide::Parameter buffer;
        int channels; ///< 0: any.
    };
    struct Scalar {
        Halide::Parameter value;
        std::string name;
        Type c_type; ///< In the C function.
        std::string help;
        std::span<const char *const> choices; ///< The word for each value from 0, if it has words.
    };
    struct Output {
        std::string name;
        Image image; ///< A size that is not defined is the caller's to choose.

        /// 0 if they are open.
        [[nodiscard]] int fixed_channels() const {
            return image.channels.defined() ? static_cast<int>(fixed_or(image.channels, 0)) : 0;
        }
    };

    std::vector<Input> inputs;
    std::vector<Scalar> scalars;
    std::vector<Output> outputs;
    /// The scalars and sizes for which this variant of a pipeline is meant.
    Expr guard = Halide::Internal::const_true();
    /// Whether it is worth its code on a GPU, where calls otherwise go on to a later variant.
    bool is_for_gpu = true;
    /// Over a work list, which is then the last input: the size of each item's outputs. See
    /// over_work_list.
    std::vector<int> work_window;
};

/// Whether generated code keeps the channels of a pixel together, given their fixed count or 0.
constexpr bool is_interleaved(std::int64_t channels) {
    return channels >= 1 && channels <= 4;
}

} // namespace tilewright
