#include "schedules/gpu/planning.h"

#include "schedules/gpu/bit_planes.h"
#include "schedules/gpu/tile.h"
#include "schedules/inline.h"
#include "schedules/work_list.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

/// The most instructions that inlining may add to one point. At a border, points share nothing.
constexpr double max_point_instructions = 1600;
/// What going through shared memory costs a point, and each of its values.
constexpr double shared_cost = 8;
constexpr double shared_value_cost = 4;
/// A reduction's steps share nothing, so only a stage this cheap is computed within them.
constexpr double max_step_instructions = 3;
/// Each loop that a border is inlined into gets a copy of its code.
constexpr int max_border_loops = 3;
constexpr int probe_side = 8;

bool has_border(const Stage &stage) {
    return Contains([](const Expr &node) {
        return Call::as_intrinsic(node, {Call::likely, Call::likely_if_innermost}) != nullptr;
    })(stage.definitions[0].body());
}

double own_instructions(const Stage &stage) {
    return cost_of(stage.definitions[0].values).instructions;
}

/// Of one point, if all that it depends on were inlined with no sharing. Counts no further than the limit.
double all_instructions(const Graph &graph, const Stage &stage) {
    if (stage.kind != Stage::Kind::computed || stage.definitions.size() > 1) {
        return 1;
    }
    double sum = own_instructions(stage);
    std::map<std::string, double> known;
    for (const Call *call : stage.definitions[0].reads()) {
        if (sum <= max_point_instructions && !known.contains(call->name)) {
            known[call->name] = all_instructions(graph, graph[call->name]);
        }
        sum += std::max(known[call->name] - 1, 0.0);
    }
    return sum;
}

/// How much more of the stage its readers compute in register tiles than there is of it.
double redundancy(const Graph &graph, const Stage &stage, const Uses &uses, const Estimates &estimates) {
    double points = 0;
    for (std::size_t i = 0; i < uses.readers.size(); ++i) {
        const Bounds whole = estimates(uses.consumers[i]->region.stored);
        Bounds tile = whole;
        for (const int d : {0, 1}) {
            const Expr first = max((whole[d].min + whole[d].max) / 2 / probe_side * probe_side, whole[d].min);
            tile[d] = Interval(first, min(first + probe_side - 1, whole[d].max));
        }
        Boxes needs;
        add_needs(graph, uses.readers[i], region_of(graph, uses.readers[i], estimates(tile)), needs);
        points += estimates.points(needs[stage.name]) * estimates.points(whole) / estimates.points(tile);
    }
    return points / estimates.points(uses.needs.at(stage.name));
}

bool inlines(const Graph &graph, const Stage &stage, const Uses &uses, const Estimates &estimates) {
    double sites = 0;
    int loops = 0;
    for (const Stage &reader : uses.readers) {
        for (const Definition &definition : reader.definitions) {
            sites += static_cast<double>(definition.values.size());
            loops += definition.values.empty() || definition.reduction.empty() ? 0 : 1;
        }
    }
    // What lies within a border is inlined into it, and would come along.
    const bool border = has_border(stage);
    const double instructions = border ? all_instructions(graph, stage) : own_instructions(stage);
    if (loops > 0) {
        return instructions <= max_step_instructions && (!border || loops <= max_border_loops);
    }
    if (!border && instructions <= 1) {
        return true;
    }
    // A tile shares about two thirds of a whole stencil's instructions.
    const double again = (redundancy(graph, stage, uses, estimates) - 1) * instructions / (border ? 3 : 1);
    return (sites == 1 || sites * instructions <= max_point_instructions) &&
           again <= shared_cost + (shared_value_cost * static_cast<double>(stage.types.size()));
}

} // namespace

Plan make_plan(const Algorithm &algorithm, const Placements &placements) {
    Graph graph = read_graph(algorithm, true);
    if (!graph.work_window.empty()) {
        return plan_work_list(std::move(graph), placements);
    }
    Placements chosen = placements;
    for (const std::string &bytes : pack_bytes_first(graph)) {
        chosen.try_emplace(bytes, Placement::fused);
    }
    return tilewright::make_plan(std::move(graph), chosen,
                                 {.inlines = inlines,
                                  .probe_columns = 16,
                                  .probe_rows = 32,
                                  .max_group_stages = 8,
                                  .fuses_scans = false});
}

const char *device_function(const Stage &stage) {
    return stage.function == "tw_rt2_hysteresis" ? "tw_rt2_cuda_hysteresis" : nullptr;
}

bool is_table(const Stage &stage) {
    return stage.kind == Stage::Kind::irregular && device_function(stage) == nullptr;
}

Sides sides_of(const Graph &graph) {
    Sides sides;
    if (!graph.work_window.empty()) {
        sides.device.insert(items_of(graph).name);
    }
    for (auto stage = graph.stages.rbegin(); stage != graph.stages.rend(); ++stage) {
        if (stage->kind == Stage::Kind::output) {
            sides.device.insert(stage->name);
        }
        if (sides.device.contains(stage->name) && !is_table(*stage)) {
            sides.device.merge(stage->read_stages());
        }
        if (sides.host.contains(stage->name) || is_table(*stage)) {
            sides.host.insert(stage->name);
            sides.host.merge(stage->read_stages());
        }
    }
    return sides;
}

} // namespace tilewright::gpu
