#include "tests/support/pipelines.h"
#include "tests/support/route.h"

namespace tilewright::test {
namespace {

/// Parameters are fixed, unless the operator takes an image.
struct Compiled {
    Compiled(const AnyOperator &op, const tw_view &input) : views{input} {
        const bool takes_image = std::holds_alternative<MatchTemplate>(op);
        pipeline = std::make_unique<Pipeline>(text::Source{
            .text =
                std::visit([&](const auto &one) { return text_of(one, takes_image ? &how : nullptr); }, op)});
        ports = ports_for(Pixels(input.type, 1, 1, input.channels), how);
        if (takes_image) {
            views.push_back(std::get<MatchTemplate>(op).pattern);
        }
        scalars = pipeline->scalars(ports, how.settings);
    }

    How how;
    std::unique_ptr<Pipeline> pipeline;
    Ports ports;
    std::vector<tw_view> views;
    std::vector<double> scalars;
};

} // namespace

std::vector<tw_target> targets_of_route() {
    std::vector<tw_target> targets = instruction_sets();
    targets.insert(targets.end(), {TW_CUDA, TW_SPU});
    return targets;
}

tw_view shape_by_route(const AnyOperator &op, const tw_view &input, tw_target target) {
    Compiled call(op, input);
    call.views.emplace_back();
    call.pipeline->executable(call.ports, target).shape(call.views, call.scalars);
    return call.views.back();
}

void run_by_route(const AnyOperator &op, const tw_view &input, const tw_view &output, tw_context context) {
    Compiled call(op, input);
    call.views.push_back(output);
    tw_spu_machine machine{.spes = context.threads};
    context.stream = context.target == TW_SPU ? &machine : context.stream;
    call.pipeline->executable(call.ports, context.target).run(call.views, call.scalars, context);
}

} // namespace tilewright::test
