#include "schedules/x86/group.h"

#include "schedules/patterns.h"
#include "schedules/x86/rows.h"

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

constexpr int beyond_any_row = 1 << 30;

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
    const Expr threads = define(outer, "threads", call_runtime(Int(32), "tw_rt1_threads", {tiling.cycles}));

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

/// One tile of a group. Each stage but the heads keeps its latest rows in a ring, and at each step computes
/// only those that it lacks. A ring's size is found at run time from the most rows that any step needs, so it
/// is right for any graph and any parameters.
class Tile {
public:
    Tile(const Plan &plan, const Group &group, const Regions &whole, const Knobs &knobs, Memory &memory)
        : plan_(plan), group_(group), whole_(whole), knobs_(knobs), memory_(memory),
          stages_(plan.stages_of(group)), name_(group.heads[0]) {}

    Stmt build(const Interval &columns, const Interval &rows) {
        Bindings per_tile;
        Bindings per_step;
        // A narrow tile has room in the nearest cache for taller steps, which spread what each step costs.
        const auto [full_width, least_rows] = knobs_.groups.at(name_);
        const Expr step_rows = name_it(per_tile, name_ + ".step_rows",
                                       least_rows * clamp(full_width / 4 / max(extent(columns), 1), 1, 4));
        const std::string step = name_ + ".step";
        const Expr top = int_variable(step) * step_rows;
        tile_ = infer(per_tile, columns, rows, nullptr);
        step_ = infer(per_step, columns, {max(top, rows.min), min(top + step_rows - 1, rows.max)}, &tile_);
        const auto over_steps = [&](const std::vector<Stmt> &body) {
            return loop(step, {rows.min / step_rows, rows.max / step_rows}, with_lets(per_step, block(body)));
        };

        std::vector<Stmt> start;
        std::vector<Stmt> measure;
        std::vector<Stmt> compute;
        std::vector<Stmt> finish;
        std::vector<std::function<Stmt(const Stmt &)>> allocations;
        for (const Stage *stage : stages_) {
            const Interval &needed = step_.at(stage->name).stored[1];
            if (group_.is_head(stage->name)) {
                compute.push_back(rows_of(*stage, needed));
                continue;
            }
            const std::string state = state_of(*stage);
            start.push_back(block({store(state, tallest, 1), store(state, held_first, beyond_any_row),
                                   store(state, held_last, 0)}));
            measure.push_back(store(state, tallest, max(load(Int(32), state, tallest), extent(needed))));
            const Expr ring = 1 << (32 - count_leading_zeros(load(Int(32), state, tallest) - 1));
            allocations.push_back(memory_.allocate(stage->name, tile_.at(stage->name).stored, ring));
            compute.push_back(slide(*stage, needed));
            finish.push_back(memory_.release(stage->name));
        }

        Stmt code = block({over_steps(compute), block(finish)});
        for (const auto &allocation : allocations) {
            code = allocation(code);
        }
        if (!measure.empty()) {
            code = block({block(start),
                          ProducerConsumer::make_produce("sizes of the windows", over_steps(measure)), code});
        }
        for (const Stage *stage : stages_) {
            code = group_.is_head(stage->name) ? code : on_stack(state_of(*stage), Int(32), state_size, code);
        }
        return with_lets(per_tile, code);
    }

private:
    enum State : std::uint8_t { tallest, held_first, held_last, state_size };

    static std::string state_of(const Stage &stage) { return stage.name + ".ring"; }

    /// The regions for a rectangle of the heads. A step keeps all but the rows from its `tile`.
    Regions infer(Bindings &bindings, const Interval &columns, const Interval &rows,
                  const Regions *tile) const {
        Boxes needs;
        for (const std::string &head : group_.heads) {
            Bounds &box = needs[head] = whole_.at(head).stored;
            box[0] = columns;
            box[1] = rows;
        }
        return infer_regions(plan_.graph, stages_, needs, [&](const Stage &stage, Bounds box) {
            if (group_.heads.size() > 1) {
                // Outputs may differ in their rectangles, and a tile may miss one of them altogether.
                for (const int d : {0, 1}) {
                    box[d] = Interval::make_intersection(box[d], whole_.at(stage.name).stored[d]);
                }
            }
            if (const int period = row_period(stage); period > 1 && !group_.is_head(stage.name)) {
                const Interval periods(box[1].min / period * period, (box[1].max / period + 1) * period - 1);
                box[1] = Interval::make_intersection(periods, whole_.at(stage.name).stored[1]);
            }
            if (tile != nullptr && !group_.is_head(stage.name) && as_running_sum(stage)) {
                box[1].min = max(box[1].min - 1, tile->at(stage.name).stored[1].min);
            }
            if (tile == nullptr) {
                return name_box(bindings, stage.name + ".tile", box);
            }
            Bounds kept = tile->at(stage.name).definitions.back();
            kept[1] = name_box(bindings, stage.name + ".rows", Bounds({box[1]}))[0];
            return kept;
        });
    }

    [[nodiscard]] Stmt rows_of(const Stage &stage, const Interval &rows) const {
        return ProducerConsumer::make_produce(stage.name, compute_stage(memory_, stage, tile_.at(stage.name),
                                                                        rows, knobs_.stages.at(stage.name)));
    }

    /// A running sum is summed in full only where the ring does not hold the row above.
    [[nodiscard]] Stmt new_rows_of(const Stage &stage, const Expr &first, const Interval &needed) const {
        const auto running = as_running_sum(stage);
        if (!running) {
            return rows_of(stage, {first, needed.max});
        }
        const std::string row = stage.name + ".running_row";
        Bounds box = tile_.at(stage.name).stored;
        box[1] = Interval::single_point(int_variable(row));
        const Stmt next = compute_rows(memory_, stage, {*running}, box, {.lanes = knobs_.stages.at(stage.name).lanes, .rows = 1});
        return block({rows_of(stage, {first, min(needed.min, needed.max)}),
                      loop(row, {max(first, needed.min + 1), needed.max}, next)});
    }

    [[nodiscard]] Stmt slide(const Stage &stage, const Interval &needed) const {
        const std::string state = state_of(stage);
        const Expr goes_on = needed.min >= load(Int(32), state, held_first);
        const std::string first = stage.name + ".first_new_row";
        const Stmt body = block({new_rows_of(stage, int_variable(first), needed),
                                 store(state, held_first, needed.min), store(state, held_last, needed.max)});
        return LetStmt::make(
            first, select(goes_on, max(needed.min, load(Int(32), state, held_last) + 1), needed.min), body);
    }

    const Plan &plan_;
    const Group &group_;
    const Regions &whole_;
    const Knobs &knobs_;
    Memory &memory_;
    std::vector<const Stage *> stages_;
    std::string name_;
    Regions tile_, step_;
};

} // namespace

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
        for (std::size_t i = 0; i < stage->definitions.size(); ++i) {
            tiling.cycles += cycles_of(stage->definitions[i], region.definitions[i]);
        }
        if (group.is_head(stage->name)) {
            tiling.columns.include(region.definitions.back()[0]);
            tiling.rows.include(region.stored[1]);
        }
    }
    return over_tiles(tiling, [&](const Interval &columns, const Interval &rows) {
        return Tile(plan, group, regions, knobs, memory).build(columns, rows);
    });
}

} // namespace tilewright::x86
