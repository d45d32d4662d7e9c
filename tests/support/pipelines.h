// Running pipelines on reference images, and comparing what comes out.
#pragma once

#include "compiler/pipeline.h"
#include "generators/args.h"
#include "generators/error.h"
#include "reference/operators.h"
#include "tests/support/buffer.h"
#include "tests/support/random.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace tilewright::test {

using Pixels = reference::Image;

/// The instruction sets that this processor has.
std::vector<tw_target> instruction_sets();

struct How {
    tw_target target = TW_CPU;
    int threads = 0;
    bool open_channels = false;
    std::map<std::string, std::string> settings;
    Random *arrange = nullptr; ///< Draws the layout of each view, if given.
};

/// Runs on whole images, between guards, and gives each output.
std::vector<Pixels> run_all(const Executable &executable, const std::vector<Pixels> &inputs, int outputs,
                            const std::vector<double> &scalars = {}, const How &how = {});

Ports ports_for(const Pixels &input, const How &how = {});
Pixels run(const std::string &text, const Pixels &input, const How &how = {});

testing::AssertionResult same(const Pixels &actual, const Pixels &expected, double tolerance = 0);

/// An image whose samples are `value(x, y)` in every channel.
Pixels drawn(tw_type type, int width, int height, const std::function<double(int, int)> &value,
             int channels = 1);

/// The operator as pipeline text. If `settings` is given, every parameter is left open and its value put
/// there.
template <Operator Op>
std::string text_of(const Op &op, std::map<std::string, std::string> *settings = nullptr) {
    std::vector<std::string> arguments;
    for_each_field<Op>([&](std::size_t, const auto &field) {
        const auto number = static_cast<double>(op.*field.member);
        const auto choices = field.info.domain.choices;
        std::string value =
            choices.empty() ? fmt::format("{}", number) : choices[static_cast<std::size_t>(number)];
        if (settings != nullptr) {
            (*settings)[field.info.name] = std::exchange(value, fmt::format("${}", field.info.name));
        }
        arguments.push_back(fmt::format("{}={}", field.info.name, value));
    });
    return fmt::format("{}({})", Op::info.name, fmt::join(arguments, ", "));
}

/// Matches a callable that throws `E` with each of `words` in its message.
template <typename E, typename... Words>
auto fails_with(Words... words) {
    return testing::ThrowsMessage<E>(testing::AllOf(testing::HasSubstr(words)...));
}

} // namespace tilewright::test
