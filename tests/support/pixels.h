// Reference images in tests, and what to expect of them. Nothing here needs the compiler.
#pragma once

#include "cell_spu_backend/host/machine.h"
#include "generators/error.h"
#include "reference/operators.h"
#include "runtime/names.h"
#include "tests/support/buffer.h"
#include "tests/support/random.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

/// Reports the test as skipped if it is for CUDA and there is no GPU.
#define TW_SKIP_UNLESS_RUNNABLE(target)                                                                      \
    if (const std::string reason = tilewright::test::why_not_runnable(target); !reason.empty()) {            \
        GTEST_SKIP() << reason;                                                                              \
    }

namespace tilewright::test {

using Pixels = reference::Image;

/// The simulator is several times slower then, so the tests of SPEs draw fewer cases.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

/// The instruction sets that this processor has.
std::vector<tw_target> instruction_sets();

std::string why_not_runnable(tw_target target);

inline std::string name_of_target(const testing::TestParamInfo<tw_target> &test) {
    return target_names[test.param];
}

struct How {
    tw_target target = TW_CPU;
    int threads = 0;
    bool open_channels = false;
    std::map<std::string, std::string> settings;
    std::vector<std::pair<std::string, Pixels>> further_inputs;
    Random *arrange = nullptr;         ///< Draws the layout of each view, if given.
    tw_spu_machine *machine = nullptr; ///< For SPEs.

    [[nodiscard]] Arrangement arrangement() const {
        return arrange != nullptr ? Arrangement::any(*arrange) : Arrangement{};
    }
};

testing::AssertionResult same(const Pixels &actual, const Pixels &expected, double tolerance = 0);

/// An image whose samples are `value(x, y)` in every channel.
Pixels drawn(tw_type type, int width, int height, const std::function<double(int, int)> &value,
             int channels = 1);

/// A list of the first channel's rows.
std::string literal_of(const Pixels &pixels);

/// The operator as pipeline text. If `open` is given, every parameter is left open and its value put there.
template <Operator Op>
std::string text_of(const Op &op, How *open = nullptr) {
    std::vector<std::string> arguments;
    for_each_field<Op>([&]<typename T>(std::size_t, const Field<Op, T> &field) {
        std::string value;
        if constexpr (std::is_same_v<T, tw_view>) {
            const Pixels patch(op.*field.member);
            value = open != nullptr ? open->further_inputs.emplace_back(field.info.name, patch).first
                                    : literal_of(patch);
        } else {
            const auto number = static_cast<double>(op.*field.member);
            const auto choices = field.info.domain.choices;
            value = choices.empty() ? fmt::format("{}", number) : choices[static_cast<std::size_t>(number)];
            if (open != nullptr) {
                open->settings[field.info.name] = std::exchange(value, fmt::format("${}", field.info.name));
            }
        }
        arguments.push_back(fmt::format("{}={}", field.info.name, value));
    });
    return fmt::format("{}({})", Op::info.name, fmt::join(arguments, ", "));
}

/// Matches a callable that throws `E` with each of `words` in its message.
template <typename E, typename... Words>
auto fails_with(const Words &...words) {
    return testing::ThrowsMessage<E>(testing::AllOf(testing::HasSubstr(words)...));
}

} // namespace tilewright::test
