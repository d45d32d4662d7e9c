#include "schedules/x86/group.h"

#include "schedules/x86/rows.h"
#include "schedules/x86/tile.h"

#include <fmt/format.h>

namespace tilewright::x86 {
namespace {

using namespace ir;

/// What a core gets through in a cycle, in the units of work_of.
constexpr double work_per_cycle = 128;
/// More strips than threads even out a slow core, as long as each is tall enough to repay its first rows.
constexpr int strips_per_thread = 4;
constexpr int tall_strip = 128;
/// Tiles start at multiples of this, so that their vectors start cache lines.
constexpr int column_alignment = 64;
/// Strips start at multiples of this, so that they cut no register tile.
constexpr int row_alignment = 4;

Expr divide_up(const Expr &a, const Expr &b) {
    return (a + b - 1) / b;
}

Expr cycles_of(const Definition &definition, const Bounds &box) {
    Expr cycles = Expr((work_of(definition) + 4) / work_per_cycle);
    for (int d = 0; d < std::ssize(box); ++d) {
        cycles *= definition.is_pure_in(d) ? cast<double>(extent(box[d])) : Expr(1.0);
    }
    for (const ReductionVariable &variable : definition.reduction) {
        cycles *= cast<double>(variable.extent);
    }
    return cycles;
}

struct Tiling {
    std::string name;
    Interval columns, rows;
    bool splits_columns, splits_rows;
    int tile_width;
    Expr cycles;
};

/// Runs `tile` on each tile, in parallel.
Stmt over_tiles(const Tiling &tiling, const std::function<Stmt(const Interval &, const Interval &)> &tile) {
    Bindings outer;
    const auto define = [&](Bindings &bindings, const char *what, const Expr &value) {
        return name_it(bindings, fmt::format("{}.{}", tiling.name, what), value);
    };
    const Expr width = max(extent(tiling.columns), 1);
    const Expr height = max(extent(tiling.rows), 1);
    const Expr threads = define(outer, "threads", call_runtime(Int(32), "tw_rt2_threads", {tiling.cycles}));

    Expr strips = 1;
    if (tiling.splits_rows) {
        const Expr each =
            select(threads > 1, clamp(height / (threads * tall_strip), 1, strips_per_thread), 1);
        strips = define(outer, "strips", clamp(height / row_alignment, 1, threads * each));
    }
    Expr tile_width = width;
    if (tiling.splits_columns) {
        const Expr wanted = max(divide_up(width, tiling.tile_width), divide_up(threads, strips));
        const int alignment = std::min(column_alignment, tiling.tile_width);
        tile_width = divide_up(divide_up(width, wanted), alignment) * alignment;
    }
    tile_width = define(outer, "tile_width", tile_width);
    const Expr tiles = define(outer, "tiles", divide_up(width, tile_width));

    Bindings inner;
    const std::string task = tiling.name + ".tile";
    const Expr strip = cast<std::int64_t>(int_variable(task) / tiles);
    const auto strip_start = [&](const Expr &number) {
        const Expr even = tiling.rows.min + cast<int>(number * height / strips);
        return select(number == strips, even, max(even / row_alignment * row_alignment, tiling.rows.min));
    };
    const Expr left = define(inner, "left", tiling.columns.min + int_variable(task) % tiles * tile_width);
    const Interval columns(left, define(inner, "right", min(left + tile_width - 1, tiling.columns.max)));
    const Expr top = define(inner, "top", strip_start(strip));
    const Interval rows(top, define(inner, "bottom", min(strip_start(strip + 1) - 1, tiling.rows.max)));
    return with_lets(
        outer, loop(task, {0, strips * tiles - 1}, with_lets(inner, tile(columns, rows)), ForType::Parallel));
}

/// A stage that scans along y runs one definition after another, each split along what it allows.
Stmt compute_unfused(const Stage &stage, const Region &region, const Knobs &knobs, const Memory &memory) {
    std::vector<Stmt> code;
    for (std::size_t i = 0; i < stage.definitions.size(); ++i) {
        const Definition &definition = stage.definitions[i];
        Bounds box = region.definitions[i];
        const Tiling tiling{.name = fmt::format("{}.{}", stage.name, i),
                            .columns = box[0],
                            .rows = box[1],
                            .splits_columns = definition.is_pure_in(0),
                            .splits_rows = definition.is_pure_in(1),
                            .tile_width = knobs.groups.at(stage.name).tile_width,
                            .cycles = cycles_of(definition, box)};
        code.push_back(over_tiles(tiling, [&](const Interval &columns, const Interval &rows) {
            box[0] = columns;
            box[1] = rows;
            return ProducerConsumer::make_produce(
                stage.name, compute_rows(memory, stage, {definition}, box, knobs.stages.at(stage.name)));
        }));
    }
    return block(code);
}

} // namespace

Expr cycles_of(const Stage &stage, const Region &region) {
    Expr cycles(0.0);
    for (std::size_t i = 0; i < stage.definitions.size(); ++i) {
        cycles += cycles_of(stage.definitions[i], region.definitions[i]);
    }
    return cycles;
}

Stmt compute_group(const Plan &plan, const Group &group, const Regions &regions, const Knobs &knobs,
                   Memory &memory) {
    const Stage &first = plan.graph[group.heads[0]];
    if (!first.is_pure_in(1)) {
        return compute_unfused(first, regions.at(first.name), knobs, memory);
    }
    Tiling tiling{.name = first.name,
                  .columns = Interval::nothing(),
                  .rows = Interval::nothing(),
                  .splits_columns = true,
                  .splits_rows = true,
                  .tile_width = knobs.groups.at(first.name).tile_width,
                  .cycles = Expr(0.0)};
    for (const Stage *stage : plan.stages_of(group)) {
        const Region &region = regions.at(stage->name);
        tiling.splits_columns &= stage->is_pure_in(0);
        tiling.cycles += cycles_of(*stage, region);
        if (group.is_head(stage->name)) {
            tiling.columns.include(region.definitions.back()[0]);
            tiling.rows.include(region.stored[1]);
        }
    }
    return over_tiles(tiling, [&](const Interval &columns, const Interval &rows) {
        return compute_tile(plan, group, regions, knobs, memory, Bounds({columns, rows}));
    });
}

} // namespace tilewright::x86
