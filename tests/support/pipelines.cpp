#include "tests/support/pipelines.h"

#include "runtime/cpu.h"
#include "runtime/names.h"

#include <ranges>

namespace tilewright::test {

std::vector<tw_target> instruction_sets() {
    std::vector<tw_target> all;
    for (int target = TW_BASELINE; target <= runtime::best_instruction_set(); ++target) {
        all.push_back(static_cast<tw_target>(target));
    }
    return all;
}

std::vector<Pixels> run_all(const Executable &executable, const std::vector<Pixels> &inputs, int outputs,
                            const std::vector<double> &scalars, const How &how) {
    std::vector<Buffer> buffers;
    std::vector<tw_view> views;
    views.reserve(inputs.size() + outputs);
    for (const Pixels &input : inputs) {
        views.push_back(buffers.emplace_back(input, how.arrangement()).view);
    }
    views.resize(inputs.size() + outputs, views[0]);
    executable.shape(views, scalars);
    for (tw_view &view : std::span(views).last(outputs)) {
        view = buffers.emplace_back(view, how.arrangement()).view;
    }
    tw_context context{};
    context.threads = how.threads;
    executable.run(views, scalars, context);

    std::vector<Pixels> results;
    for (Buffer &buffer : std::span(buffers).last(outputs)) {
        results.push_back(buffer.image());
        EXPECT_TRUE(buffer.surroundings_intact());
    }
    return results;
}

Ports ports_for(const Pixels &input, const How &how) {
    Ports ports{.inputs = {{main_input, {input.type, how.open_channels ? 0 : input.channels}}}};
    for (const auto &[name, pixels] : how.further_inputs) {
        ports.inputs.push_back({name, {pixels.type, pixels.channels}});
    }
    return ports;
}

Pixels run(const std::string &text, const Pixels &input, const How &how) {
    Pipeline pipeline({.text = text});
    const Ports ports = ports_for(input, how);
    std::vector inputs{input};
    std::ranges::copy(std::views::values(how.further_inputs), std::back_inserter(inputs));
    return run_all(pipeline.executable(ports, how.target), inputs, 1, pipeline.scalars(ports, how.settings),
                   how)[0];
}

testing::AssertionResult same(const Pixels &actual, const Pixels &expected, double tolerance) {
    const auto shape = [](const Pixels &image) {
        return fmt::format("{}x{}x{} {}", image.width, image.height, image.channels, type_name(image.type));
    };
    if (shape(actual) != shape(expected)) {
        return testing::AssertionFailure()
               << shape(actual) << " where " << shape(expected) << " was expected";
    }
    int wrong = 0;
    std::string first;
    actual.each([&](int x, int y, int c) {
        const double ours = actual(x, y, c);
        const double theirs = expected(x, y, c);
        const bool agree = ours == theirs || std::abs(ours - theirs) <= tolerance ||
                           (std::isnan(ours) && std::isnan(theirs));
        if (!agree && wrong++ == 0) {
            first = fmt::format("({}, {}, {}) is {}, not {}", x, y, c, ours, theirs);
        }
    });
    return wrong == 0 ? testing::AssertionSuccess()
                      : testing::AssertionFailure()
                            << wrong << " samples of " << shape(actual) << " differ; " << first;
}

std::string literal_of(const Pixels &pixels) {
    std::string text;
    pixels.each([&](int x, int y, int c) {
        text += c > 0 ? "" : fmt::format("{}{}", x > 0 || y == 0 ? "" : "], [", pixels(x, y)) + ",";
    });
    return "[[" + text + "]]";
}

Pixels drawn(tw_type type, int width, int height, const std::function<double(int, int)> &value,
             int channels) {
    Pixels image(type, width, height, channels);
    image.each([&](int x, int y, int c) { image(x, y, c) = value(x, y); });
    return image;
}

} // namespace tilewright::test
