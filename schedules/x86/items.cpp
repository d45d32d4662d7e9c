#include "schedules/x86/items.h"

#include "schedules/branches.h"
#include "schedules/patterns.h"
#include "schedules/work_list.h"
#include "schedules/x86/fold.h"
#include "schedules/x86/group.h"
#include "schedules/x86/points.h"
#include "schedules/x86/registers.h"
#include "schedules/x86/rows.h"
#include "schedules/x86/window.h"

#include <bit>
#include <fmt/format.h>

namespace tilewright::x86 {
namespace {

using namespace ir;

/// More tasks than threads even out items that take unequal times.
constexpr int tasks_per_thread = 8;
/// A caller's thread may have little stack. The rest is working memory.
constexpr int stack_bytes = 16 << 10;
/// A narrower vector costs as much, and a row more to load.
constexpr int fewest_columns = 8;
constexpr int longest_period = 16;

/// 0 unless it is fixed.
int side_of(const Interval &range) {
    return static_cast<int>(as_const_int(simplify(extent(range))).value_or(0));
}

bool has_conditions(const Definitions &definitions) {
    return std::ranges::any_of(definitions, [](const Definition &definition) {
        return !is_const_one(definition.predicate) || Contains([](const Expr &node) {
            return Call::as_intrinsic(node, {Call::if_then_else, Call::likely, Call::likely_if_innermost,
                                             Call::require}) != nullptr;
        })(definition.body());
    });
}

/// `count` vectors of `columns`, from the column `first`, down all rows and through all planes of `box`.
Stmt compute_columns(const Memory &memory, const Stage &stage, const Definitions &definitions,
                     const Bounds &box, const StageKnobs &knobs, const Expr &first, int columns, int count) {
    const auto name = [&](const std::string &what) { return fmt::format("{}.{}", stage.name, what); };
    const int height = side_of(box[1]);
    const int folded = columns > 1 && !has_conditions(definitions)
                           ? std::min(knobs.lanes / columns, floor_power(height))
                           : 1;
    const int apart = folded > 1 ? 1 : std::min(knobs.rows, height);
    std::vector<Point> points;
    for (int row = 0; row < apart; ++row) {
        Point &point = points.emplace_back(Point{
            {axis_name(0), int_variable(name("at")) + int_variable(name("lane"))},
            {axis_name(1), int_variable(name("row")) + (folded > 1 ? int_variable(name("fold")) : row)}});
        for (int d = 2; d < stage.dimensions; ++d) {
            point[axis_name(d)] = int_variable(name(fmt::format("plane_{}", d)));
        }
    }
    auto [invariants, body] =
        compute_points(memory, stage, definitions, points, {name("lane"), name("fold")});
    body = folded > 1 ? fold_rows(body, name("lane"), columns, name("fold"), folded)
                      : loop(name("lane"), {0, columns - 1}, body,
                             columns > 1 ? ForType::Vectorized : ForType::Serial);
    body = with_lets(invariants, body);
    // Planes are innermost, so that what they have in common is loaded once.
    for (int d = 2; d < stage.dimensions; ++d) {
        body = loop(name(fmt::format("plane_{}", d)), box[d], body);
    }
    body = loop(name("across"), {0, count - 1},
                LetStmt::make(name("at"), first + (int_variable(name("across")) * columns), body));
    const int step = folded * apart;
    const Expr row = box[1].min + min(int_variable(name("down")) * step, height - step);
    return loop(name("down"), {0, (height - 1) / step}, LetStmt::make(name("row"), row, body));
}

Stmt compute_window(const Memory &memory, Stage stage, const Definitions &definitions, const Region &region,
                    StageKnobs knobs) {
    stage.definitions = definitions;
    const Bounds &box = region.stored;
    const int width = side_of(box[0]);
    const Storage &storage = memory[stage.name];
    if (width == 0 || side_of(box[1]) == 0 || !stage.is_pure() || packs_bits(stage) ||
        (storage.interleaved && !is_const_one(storage.channels)) ||
        period_of(definitions, 0, longest_period) > 1) {
        knobs.lanes = width == 0 ? knobs.lanes : std::clamp(floor_power(width), 2, knobs.lanes);
        return compute_stage(memory, stage, region, box[1], knobs);
    }
    const int wide = std::min(knobs.lanes, floor_power(width));
    std::vector<Stmt> code{
        compute_columns(memory, stage, definitions, box, knobs, box[0].min, wide, width / wide)};
    if (const auto rest = static_cast<unsigned>(width % wide); rest != 0) {
        const int narrow = std::min(std::max(static_cast<int>(std::bit_ceil(rest)), fewest_columns), wide);
        code.push_back(
            compute_columns(memory, stage, definitions, box, knobs, box[0].max + 1 - narrow, narrow, 1));
    }
    return block(code);
}

} // namespace

Stmt compute_items(const Plan &plan, const Regions &regions, const Knobs &knobs, Memory &memory) {
    const Graph &graph = plan.graph;
    const Expr item = int_variable("items.number");
    Bindings origins;
    for (const Stage &image : graph.stages) {
        if (image.image >= 0 && regions.contains(image.name)) {
            Exprs origin = origin_of(graph, image, item);
            for (Expr &part : origin) {
                part = name_it(origins, unique_name(image.name + ".origin"), memory.flatten(part));
            }
            memory.move(image.name, origin);
        }
    }

    std::vector<std::function<Stmt(const Stmt &)>> allocations;
    std::vector<Stmt> code;
    std::int64_t stack_left = stack_bytes;
    Expr cycles(0.0);
    const Branches branches(graph);
    const bool is_small = fits_registers(graph);
    const Branches::Evaluate evaluate = [&](const Expr &condition, const auto &use) {
        return use(common_subexpression_elimination(memory.flatten(condition)));
    };
    for (const Stage *stage : plan.stages_of(plan.groups[0])) {
        const Region &region = regions.at(stage->name);
        if (stage->kind != Stage::Kind::output) {
            allocations.push_back(memory.allocate_densely(stage->name, region.stored, stack_left));
        }
        if (is_small && stage->kind != Stage::Kind::output) {
            code.push_back(clear_registers(regions, memory, *stage, knobs.register_bytes));
        }
        code.push_back(branches.run(*stage, evaluate, [&](const Definitions &definitions) {
            const std::optional<Stmt> unrolled =
                is_small && !has_conditions(definitions)
                    ? compute_in_registers(graph, regions, memory, *stage, definitions, knobs.register_bytes)
                    : std::nullopt;
            return unrolled
                       ? *unrolled
                       : compute_window(memory, *stage, definitions, region, knobs.stages.at(stage->name));
        }));
        cycles += cycles_of(*stage, region);
    }

    Bindings outer;
    const Interval list = given_box(items_of(graph))[1];
    const Expr threads =
        name_it(outer, "items.threads",
                call_runtime(Int(32), "tw_rt2_threads", {cycles * cast<double>(extent(list))}));
    const Expr tasks =
        name_it(outer, "items.tasks", select(threads > 1, min(threads * tasks_per_thread, extent(list)), 1));
    const auto start = [&](const Expr &task) {
        return list.min + cast<int>(cast<std::int64_t>(task) * extent(list) / tasks);
    };
    const Expr task = int_variable("items.task");
    Stmt body = loop("items.number", {start(task), start(task + 1) - 1}, with_lets(origins, block(code)));
    for (auto allocation = allocations.rbegin(); allocation != allocations.rend(); ++allocation) {
        body = (*allocation)(body);
    }
    return with_lets(outer, loop("items.task", {0, tasks - 1}, body, ForType::Parallel));
}

} // namespace tilewright::x86
