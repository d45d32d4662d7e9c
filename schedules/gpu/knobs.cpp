#include "schedules/gpu/knobs.h"

#include "schedules/affine.h"
#include "schedules/gpu/memory.h"
#include "schedules/gpu/tile.h"
#include "schedules/patterns.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

constexpr int warp = 32;
constexpr int usual_threads = 128;
/// A tile's code should stay within the instruction cache, and leave registers for three blocks at once.
constexpr double max_tile_instructions = 3200;
constexpr double max_tile_registers = 160;
constexpr double least_gain = 1.15;
constexpr int usual_unroll = 4;
/// A table needs all the threads that it can get.
constexpr double fewest_tiled_points = 1 << 14;
/// Leaves room for eight blocks on a multiprocessor of an H100, or for an open window to grow.
constexpr double shared_budget = 24 << 10;

struct Reads {
    std::int64_t scale = 1; ///< The most columns of a source to one of the stage.
    int moving_bytes = 0;   ///< Of a sample whose column moves with a reduction.
    int widest_bytes = 1;
};

Reads survey(const Stage &stage, const Definitions &definitions) {
    Reads reads;
    reads.widest_bytes = std::ranges::max(stage.types, {}, &Type::bytes).bytes();
    for (const Definition &definition : definitions) {
        for (const Call *call : definition.reads()) {
            if (call->name == stage.name || !uses(call->args[0], axis_name(0))) {
                continue;
            }
            reads.scale = std::max(reads.scale, Affine::of(call->args[0]).sole_factor(axis(0)));
            reads.widest_bytes = std::max(reads.widest_bytes, call->type.bytes());
            if (std::ranges::any_of(definition.reduction,
                                    [&](const ReductionVariable &r) { return uses(call->args[0], r.var); })) {
                reads.moving_bytes = std::max(reads.moving_bytes, call->type.bytes());
            }
        }
    }
    return reads;
}

/// As many as one access takes. Where none can be wide, neighbouring threads should take neighbouring words.
int widest_tile(const Stage &stage, const Reads &reads) {
    const std::int64_t columns =
        reads.moving_bytes > 0 ? word_bytes / reads.moving_bytes
                               : widest_access / std::max<std::int64_t>(reads.widest_bytes * reads.scale, 2);
    return stage.shared_channels.defined() ? 1 : static_cast<int>(std::max<std::int64_t>(columns, 1));
}

/// Starts from the largest tile that can be of use, and halves it while it is too large or gains too little.
StageKnobs default_knobs(const Stage &stage, int channels, double points) {
    if (points < fewest_tiled_points) {
        return {.columns = 1, .rows = 1, .unroll = usual_unroll};
    }
    if (!stage.is_pure() ||
        std::ranges::any_of(stage.definitions, std::bind_front(is_gated, std::cref(stage)))) {
        return {.columns = 1, .rows = 1, .unroll = 1};
    }
    Definitions definitions = interior_of(stage).definitions;
    for (Definition &definition : definitions) {
        definition = definition.with_body(plain(definition.body()));
    }
    const auto period = [&](int d) {
        return period_of(definitions, d, StageKnobs::column_candidates.back());
    };
    const std::array periods{period(0), period(1)};
    const auto whole_periods = [&](int count, int d) {
        return (count + periods[d] - 1) / periods[d] * periods[d];
    };

    struct Candidate {
        StageKnobs tile;
        Cost cost;

        [[nodiscard]] double each() const { return cost.instructions / (tile.columns * tile.rows); }
        [[nodiscard]] bool fits() const {
            return cost.instructions <= max_tile_instructions && cost.registers <= max_tile_registers;
        }
    };
    const auto candidate = [&](int columns, int rows) {
        const StageKnobs tile{.columns = columns, .rows = rows, .unroll = 1};
        return Candidate{tile, tile_cost(stage, definitions, tile, channels)};
    };
    const int tallest = channels > 2 || (stage.definitions.size() > 1 && !as_running_sum(stage)) ? 4 : 8;
    Candidate best = candidate(whole_periods(widest_tile(stage, survey(stage, definitions)), 0),
                               whole_periods(tallest, 1));
    while (!best.fits() || (best.tile.rows * std::max(channels, 1) > 4 && stage.definitions.size() == 1)) {
        const auto [columns, rows, unroll] = best.tile;
        std::vector<Candidate> halves;
        if (rows % (2 * periods[1]) == 0) {
            halves.push_back(candidate(columns, rows / 2));
        }
        if (columns % (2 * periods[0]) == 0 && !best.fits()) {
            halves.push_back(candidate(columns / 2, rows));
        }
        const auto half = std::ranges::min_element(halves, {}, &Candidate::each);
        // More threads hide more latency, so a tile is no higher than repays it.
        if (half == halves.end() || (best.fits() && half->each() > least_gain * best.each())) {
            break;
        }
        best = *half;
    }
    const bool unrolls =
        usual_unroll * best.cost.instructions * static_cast<double>(stage.definitions.size()) <=
        max_tile_instructions;
    best.tile.unroll = unrolls ? usual_unroll : 1;
    return best.tile;
}

/// How a stage's part of a block grows with the block.
struct Growth {
    const Stage *stage;
    std::array<double, 2> halo, scale;
    double planes;

    [[nodiscard]] double tiles(int d, int block, int tile) const {
        return std::ceil(((scale[d] * block) + halo[d]) / tile) + (halo[d] > 0 && tile > 1 && d == 0 ? 1 : 0);
    }
};

std::vector<Growth> growths_of(const Plan &plan, const Group &group, const Estimates &estimates) {
    constexpr int side = 16;
    const Regions whole = estimates.regions_of_call(plan.graph);
    const auto probe = [&](int count) {
        Boxes needs;
        for (const std::string &head : group.heads) {
            Bounds &box = needs[head] = estimates(whole.at(head).stored);
            for (int d = 0; d < std::ssize(box); ++d) {
                const Expr first = (box[d].min + box[d].max) / 4 / side * side;
                if (d < 2 || !keeps_planes_together(plan.graph[head], box)) {
                    box[d] = Interval(first, first + (d < 2 ? count - 1 : 0));
                }
            }
        }
        return estimates.regions(plan.graph, plan.stages_of(group), needs);
    };
    const Regions small = probe(side);
    const Regions large = probe(2 * side);
    std::vector<Growth> growths;
    for (const Stage *stage : plan.stages_of(group)) {
        const Bounds &box = small.at(stage->name).stored;
        Growth &growth = growths.emplace_back(Growth{stage, {}, {}, estimates.points(box)});
        for (const int d : {0, 1}) {
            const double count = estimates.points(Bounds({box[d]}));
            growth.scale[d] = (estimates.points(Bounds({large.at(stage->name).stored[d]})) - count) / side;
            growth.halo[d] = count - (growth.scale[d] * side);
            growth.planes /= count;
        }
    }
    return growths;
}

double shared_bytes(const Group &group, const std::vector<Growth> &growths, const Knobs &knobs,
                    const GroupKnobs &block) {
    double bytes = 0;
    for (const Growth &growth : growths) {
        const StageKnobs &tile = knobs.stages.at(growth.stage->name);
        const double points = growth.tiles(0, block.columns, tile.columns) * tile.columns *
                              growth.tiles(1, block.rows, tile.rows) * tile.rows * growth.planes;
        bytes += group.is_head(growth.stage->name) ? 0 : points * growth.stage->point_bytes();
    }
    return bytes;
}

/// The block in which the warps issue the fewest instructions for each point, and few of them wait.
GroupKnobs default_knobs(const Plan &plan, const Group &group, const Knobs &knobs, const Regions &regions,
                         const Estimates &estimates) {
    const Stage &head = plan.graph[group.heads[0]];
    const StageKnobs &head_tile = knobs.stages.at(head.name);
    GroupKnobs best = block_for(head_tile);
    if (group.stages.size() == group.heads.size()) {
        return best;
    }
    const std::vector<Growth> growths = growths_of(plan, group, estimates);
    std::vector<double> works;
    for (const Growth &growth : growths) {
        const Stage &stage = *growth.stage;
        const StageKnobs &tile = knobs.stages.at(stage.name);
        double work = 20;
        for (const Definition &definition : interior_of(stage).definitions) {
            const Bounds point(std::vector(stage.dimensions, Interval(0, 0)));
            work += tile_cost(stage, {definition}, tile, channels_of(stage, regions.at(stage.name).stored))
                        .instructions *
                    estimates.evaluations(definition, point);
        }
        works.push_back(work * (channels_of(stage, regions.at(stage.name).stored) > 1 ? 1 : growth.planes));
    }
    double least = HUGE_VAL;
    for (const int columns : GroupKnobs::column_candidates) {
        for (const int rows : GroupKnobs::row_candidates) {
            const GroupKnobs block{columns, rows, usual_threads};
            double issued = 0;
            double most_tiles = 0;
            for (std::size_t i = 0; i < growths.size(); ++i) {
                const StageKnobs &tile = knobs.stages.at(growths[i].stage->name);
                const double across = growths[i].tiles(0, columns, tile.columns);
                const double tiles = across * growths[i].tiles(1, rows, tile.rows);
                // Short rows waste parts of memory's sectors.
                issued += works[i] * (1 + (1 / across)) *
                          ((3 * std::ceil(tiles / warp) * warp) +
                           (std::ceil(tiles / usual_threads) * usual_threads));
                most_tiles = std::max(most_tiles, tiles);
            }
            const double excess = std::max(shared_bytes(group, growths, knobs, block) / shared_budget,
                                           most_tiles / (3 * usual_threads));
            const double cost = issued / (columns * rows) * std::pow(std::max(excess, 1.0), 4);
            if (cost < least && columns >= head_tile.columns && rows >= head_tile.rows) {
                least = cost;
                best = block;
            }
        }
    }
    return best;
}

} // namespace

GroupKnobs block_for(const StageKnobs &tile) {
    return {
        .columns = warp * tile.columns, .rows = usual_threads / warp * tile.rows, .threads = usual_threads};
}

double shared_bytes(const Plan &plan, const Group &group, const Knobs &knobs, const Estimates &estimates) {
    return shared_bytes(group, growths_of(plan, group, estimates), knobs, knobs.groups.at(group.heads[0]));
}

Knobs complete(Knobs knobs, const Plan &plan) {
    Bindings bindings;
    const Regions regions = regions_of_call(plan.graph, bindings);
    const Estimates estimates(plan.graph);
    const Regions typical = estimates.regions_of_call(plan.graph);
    for (const Group &group : plan.groups) {
        if (plan.graph[group.heads[0]].kind == Stage::Kind::irregular) {
            continue;
        }
        for (const Stage *stage : plan.stages_of(group)) {
            if (!knobs.stages.contains(stage->name)) {
                knobs.stages[stage->name] =
                    default_knobs(*stage, channels_of(*stage, regions.at(stage->name).stored),
                                  estimates.points(typical.at(stage->name).stored));
            }
        }
        if (!knobs.groups.contains(group.heads[0])) {
            knobs.groups[group.heads[0]] = default_knobs(plan, group, knobs, regions, estimates);
        }
    }
    return knobs;
}

} // namespace tilewright::gpu
