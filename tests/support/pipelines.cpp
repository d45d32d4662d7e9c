#include "tests/support/pipelines.h"

#include <ranges>

namespace tilewright::test {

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
    context.stream = how.machine;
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

} // namespace tilewright::test
