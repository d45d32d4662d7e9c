#include "schedules/x86/knobs.h"

#include "schedules/patterns.h"

#include <bit>

namespace tilewright::x86 {
namespace {

using namespace ir;

/// The windows of a group should stay within about half of the smallest L2 cache in use.
constexpr double window_budget = 256 * 1024;

/// Whether a point reads samples that the point below it reads too.
bool shares_rows(const Stage &stage) {
    std::set<Expr, IRGraphDeepCompare> columns;
    for (const Definition &definition : stage.definitions) {
        for (const Call *call : definition.reads()) {
            Exprs at = call->args;
            at[1] = 0;
            if (call->name != stage.name && !columns.insert(read(Int(32), call->name, at)).second) {
                return true;
            }
        }
    }
    return false;
}

/// A gather is a load for each lane, so a large tile of them gains nothing and takes minutes to compile.
void limit_gathers(const Stage &stage, const StageKnobs &usual, StageKnobs &tile) {
    constexpr int most_loads = 128;
    int gathers = 0;
    for (const Definition &definition : stage.definitions) {
        for (const Call *call : definition.reads()) {
            const auto scatters = [&](const Expr &at) {
                return uses(at, axis_name(0)) && (reads_any_stage(at) || !at.same_as(call->args[0]));
            };
            gathers += std::ranges::any_of(call->args, scatters) ? 1 : 0;
        }
    }
    while (gathers * tile.lanes * tile.rows > std::max(most_loads, gathers * usual.lanes * usual.rows)) {
        (tile.rows > 1 ? tile.rows : tile.lanes) /= 2;
    }
}

StageKnobs default_knobs(const Stage &stage, int bytes, bool streams) {
    if (packs_bits(stage)) {
        return {.lanes = stage.types[0].bits(), .rows = 1};
    }
    int narrowest = 8;
    int widest = 1;
    double most_work = 0;
    for (const Definition &definition : stage.definitions) {
        most_work = std::max(most_work, work_of(definition));
        for (const Expr &value : definition.values) {
            narrowest = std::min(narrowest, value.type().bytes());
            walk(value, [&](const Expr &node) {
                const bool is_read = as_read(node) != nullptr;
                if (is_read && uses(node, axis_name(0))) {
                    narrowest = std::min(narrowest, node.type().bytes());
                }
                widest = std::max(widest,
                                  is_const(node) || node.as<Variable>() != nullptr ? 1 : node.type().bytes());
                return !is_read && !node.type().is_bool();
            });
        }
    }
    // Fill a register with the narrowest type, unless the widest would then spill.
    const bool reduces = stage.definitions.size() > 1;
    const bool narrows =
        stage.point_bytes() < widest || (narrowest == 1 && stage.point_bytes() == 2 && widest == 2);
    const int registers = most_work / widest <= 24 && !reduces ? 4 : 1 + static_cast<int>(narrows);
    const int lanes = std::min(bytes / narrowest, registers * bytes / widest);
    // Taller tiles load fewer rows for each that they compute, until their code outgrows the registers. They
    // also give a reduction independent sums, and memory several streams to fetch at once.
    int rows = 1;
    while (rows < 4 && (reduces || streams || shares_rows(stage)) &&
           most_work * lanes * rows <= 800 * bytes) {
        rows *= 2;
    }
    return {.lanes = std::max(lanes, 4), .rows = rows};
}

GroupKnobs default_knobs(const Plan &plan, const Group &group, const Estimates &estimates) {
    const Bounds whole = estimates.regions_of_call(plan.graph).at(group.heads[0]).stored;
    const auto columns =
        static_cast<int>(std::bit_ceil(static_cast<unsigned>(estimates.points(Bounds({whole[0]})))));
    GroupKnobs knobs{.tile_width = std::clamp(columns, GroupKnobs::width_candidates.front(),
                                              GroupKnobs::width_candidates.back()),
                     .step_rows = 4};
    while (knobs.tile_width > GroupKnobs::width_candidates.front() &&
           window_bytes(plan, group, estimates, knobs.tile_width, knobs.step_rows) > window_budget &&
           // Narrower tiles are no help once their halos outweigh them.
           window_bytes(plan, group, estimates, knobs.tile_width / 2, knobs.step_rows) <
               0.55 * window_bytes(plan, group, estimates, knobs.tile_width, knobs.step_rows)) {
        knobs.tile_width /= 2;
    }
    return knobs;
}

} // namespace

int vector_bytes(tw_target instruction_set) {
    return 16 << (instruction_set - TW_BASELINE);
}

double window_bytes(const Plan &plan, const Group &group, const Estimates &estimates, int columns, int rows) {
    const Regions whole = estimates.regions_of_call(plan.graph);
    const auto step = [&](int number) {
        Boxes needs;
        for (const std::string &head : group.heads) {
            Bounds &tile = needs[head] = estimates(whole.at(head).stored);
            const Expr top = (tile[1].min + tile[1].max) / 2 + number * rows;
            tile[0].max = min(tile[0].max, tile[0].min + columns - 1);
            tile[1] = Interval(top, top + rows - 1);
        }
        return needs;
    };
    const Regions before = estimates.regions(plan.graph, plan.stages_of(group), step(0));
    double bytes = 0;
    infer_regions(plan.graph, plan.stages_of(group), step(1), [&](const Stage &stage, const Bounds &needed) {
        Bounds box = estimates(needed);
        Bounds ring = region_of(plan.graph, stage, box).stored;
        ring[1] = Interval(
            1, static_cast<int>(std::bit_ceil(static_cast<unsigned>(estimates.points(Bounds({box[1]}))))));
        bytes += group.is_head(stage.name) ? 0 : estimates.points(ring) * stage.point_bytes();
        box[1].min = min(before.at(stage.name).stored[1].max + 1, box[1].max);
        return box;
    });
    return bytes;
}

Knobs complete(Knobs knobs, const Plan &plan, tw_target instruction_set) {
    const int bytes = knobs.register_bytes = vector_bytes(instruction_set);
    const int meant_for = knobs.vector_bytes != 0 ? std::exchange(knobs.vector_bytes, bytes) : bytes;
    for (auto &[stage, tile] : knobs.stages) {
        tile.lanes = std::clamp(tile.lanes * bytes / meant_for, StageKnobs::lane_candidates.front(),
                                StageKnobs::lane_candidates.back());
    }
    // Wide enough that the budget, not the image, limits a tile.
    const Estimates estimates(plan.graph, GroupKnobs::width_candidates.back());
    for (const Group &group : plan.groups) {
        if (plan.graph[group.heads[0]].kind == Stage::Kind::irregular) {
            continue;
        }
        knobs.groups.try_emplace(group.heads[0], default_knobs(plan, group, estimates));
        for (const Stage *stage : plan.stages_of(group)) {
            const bool streams = !group.is_head(stage->name) &&
                                 std::ranges::any_of(plan.graph.stages, [&](const Stage &source) {
                                     return source.kind == Stage::Kind::input &&
                                            reads_stage(stage->definitions[0].body(), source.name);
                                 });
            const StageKnobs usual = default_knobs(*stage, bytes, streams);
            limit_gathers(*stage, usual, knobs.stages.try_emplace(stage->name, usual).first->second);
        }
    }
    return knobs;
}

} // namespace tilewright::x86
