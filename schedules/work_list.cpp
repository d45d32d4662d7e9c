#include "schedules/work_list.h"

#include "generators/error.h"
#include "runtime/program.h"
#include "schedules/inline.h"

#include <fmt/format.h>

namespace tilewright {

using namespace ir;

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

const Stage &items_of(const Graph &graph) {
    return graph[graph.inputs.back().name()];
}

Exprs origin_of(const Graph &graph, const Stage &image, const Expr &number) {
    const Stage &items = items_of(graph);
    const auto each = static_cast<int>(graph.work_window.size());
    const Expr first = given_box(items)[0].min + ((image.image - (image.image > items.image ? 1 : 0)) * each);
    Exprs origin;
    for (int d = 0; d < std::min(each, image.dimensions); ++d) {
        origin.push_back(read(Int(32), items.name, {first + d, number}));
    }
    return origin;
}

Contains varies_within_item(const Graph &graph) {
    std::set<std::string> variables;
    for (const Stage &stage : graph.stages) {
        for (int d = 0; d < stage.dimensions; ++d) {
            variables.insert(axis_name(d));
        }
        for (const Definition &definition : stage.definitions) {
            std::ranges::transform(definition.reduction, std::inserter(variables, variables.end()),
                                   &ReductionVariable::var);
        }
    }
    return Contains([&graph, variables](const Expr &node) {
        const auto *variable = node.as<Variable>();
        return variable != nullptr ? variables.contains(variable->name)
                                   : as_read(node) != nullptr && !graph[as_read(node)->name].is_given();
    });
}

Plan plan_work_list(Graph graph, Placements placements, const Habits &habits) {
    const auto images =
        std::ranges::count_if(graph.stages, [](const Stage &stage) { return stage.image >= 0; }) - 1;
    const auto wanted = static_cast<int>(images * std::ssize(graph.work_window));
    const Expr given = image_field(items_of(graph), "extent", 0);
    graph.requirements.push_back(
        {given == wanted, reject(fmt::format("items is %.10g wide, but an item is {} numbers: the origin in "
                                             "each input, and then in each output",
                                             wanted),
                                 {cast<double>(given)})});
    Contains varies = varies_within_item(graph);
    for (const Stage &stage : graph.stages) {
        if (stage.kind == Stage::Kind::irregular) {
            throw UsageError(fmt::format("over a work list, all stages must be computed in the window of "
                                         "each item, but {} is irregular",
                                         stage.name));
        }
        if (stage.definitions.size() == 1 && !varies(bundle(stage.definitions[0].values))) {
            placements.try_emplace(stage.name, Placement::inlined);
        }
    }
    Plan plan{.graph = std::move(graph), .groups = {{}}, .inlined = {}};
    plan.inlined = inline_stages(plan.graph, placements, habits);
    Group &group = plan.groups[0];
    for (const Stage &stage : plan.graph.stages) {
        if (!stage.is_given()) {
            (stage.kind == Stage::Kind::output ? group.heads : group.stages).push_back(stage.name);
        }
    }
    group.stages.insert(group.stages.end(), group.heads.begin(), group.heads.end());
    return plan;
}

} // namespace tilewright
