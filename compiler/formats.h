// Sample types as the runtime, Halide and users name them.
#pragma once

#include "runtime/abi.h"

#include <compare>
#include <optional>
#include <string>
#include <vector>

namespace Halide {
struct Type;
}

namespace tilewright {

struct Format {
    tw_type type = TW_U8;
    int channels = 0; ///< 0: any.

    auto operator<=>(const Format &) const = default;
};

/// The names of the first input and of the result.
inline constexpr const char *main_input = "input";
inline constexpr const char *main_output = "output";

/// What a caller binds to a pipeline.
struct Ports {
    struct Input {
        std::string name;
        Format format;

        auto operator<=>(const Input &) const = default;
    };

    std::vector<Input> inputs;        ///< The first is `input`.
    std::vector<std::string> outputs; ///< The named values to give after the result.

    auto operator<=>(const Ports &) const = default;
};

std::optional<tw_type> sample_type(const Halide::Type &type);

/// The targets of back ends such as "x86" and "cuda", each once. Throws UsageError for any other word.
std::vector<tw_target> targets_of(const std::vector<std::string> &back_ends);

/// "u8 with 3 channels".
std::string describe(const Format &format);

} // namespace tilewright
