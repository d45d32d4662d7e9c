#include "schedules/gpu/tile.h"

#include "schedules/affine.h"
#include "schedules/gpu/memory.h"
#include "schedules/gpu/pairs.h"
#include "schedules/interior.h"
#include "schedules/patterns.h"

#include <fmt/format.h>
#include <numeric>

namespace tilewright::gpu {
namespace {

using namespace ir;

/// What a load of one sample costs beyond its instruction: a multiprocessor has few ports.
constexpr double lone_load_cost = 2;

/// `e` without the conversions and hints around it, which take no instruction. Nothing if all of it is free.
Expr essence(const Expr &e) {
    const auto *conversion = e.as<Cast>();
    if (conversion != nullptr && !e.type().is_float() && !conversion->value.type().is_float()) {
        return essence(conversion->value);
    }
    if (const auto *bits = e.as<Reinterpret>()) {
        return essence(bits->value);
    }
    if (const Call *tag = Call::as_tag(e)) {
        return essence(tag->args[0]);
    }
    const auto *choice = e.as<Select>();
    if (choice != nullptr && Call::as_tag(choice->true_value) != nullptr) {
        return essence(choice->true_value);
    }
    return is_const(e) || e.as<Variable>() != nullptr ? Expr() : e;
}

Exprs permuted(const Exprs &values, const std::vector<std::size_t> &order) {
    Exprs result;
    std::ranges::transform(order, std::back_inserter(result), [&](std::size_t i) { return values[i]; });
    return result;
}

} // namespace

Expr tile_index(int d) {
    return int_variable(fmt::format("tile.index.{}", d));
}

Expr plane(int d) {
    return int_variable(fmt::format("tile.plane.{}", d));
}

std::vector<Point> tile_points(const Stage &stage, const StageKnobs &tile, int channels) {
    const int samples = std::max(channels, 1);
    std::vector<Point> points;
    for (int i = 0; i < tile.rows * tile.columns * samples; ++i) {
        Point &point = points.emplace_back();
        point[axis_name(0)] = (tile_index(0) * tile.columns) + (i / samples % tile.columns);
        point[axis_name(1)] = (tile_index(1) * tile.rows) + (i / samples / tile.columns);
        for (int d = 2; d < stage.dimensions; ++d) {
            point[axis_name(d)] = channels > 0 ? Expr(i % samples) : plane(d);
        }
    }
    return points;
}

Interior interior_of(const Stage &stage) {
    Interior interior{.box = {}, .definitions = stage.definitions, .running = as_running_sum(stage)};
    if (interior.running) {
        interior.definitions.push_back(*interior.running);
    }
    for (const int d : {0, 1}) {
        auto [range, definitions] = find_interior(interior.definitions, d);
        interior.box.push_back(range);
        interior.definitions = std::move(definitions);
    }
    if (interior.running) {
        interior.running = interior.definitions.back();
        interior.definitions.pop_back();
    }
    return interior;
}

Expr plain(const Expr &e) {
    return share(fold_coordinates(resolve_hints(e)));
}

Cost cost_of(const Exprs &values) {
    // Each node's place in the order of evaluation, and the last place that uses it.
    std::map<Expr, std::size_t, ExprCompare> places;
    std::vector<std::size_t> last_uses;
    Cost cost;
    const std::function<void(const Expr &)> evaluate = [&](const Expr &node) {
        if (!node.defined() || places.contains(node)) {
            return;
        }
        Exprs operands;
        if (as_read(node) == nullptr) {
            for_each_operand(node, [&](const Expr &operand) { operands.push_back(essence(operand)); });
        }
        std::ranges::for_each(operands, evaluate);
        const std::size_t place = places[node] = last_uses.size();
        last_uses.push_back(place);
        for (const Expr &operand : operands) {
            if (operand.defined()) {
                last_uses[places[operand]] = place;
            }
        }
        const auto *call = node.as<Call>();
        cost.instructions += call != nullptr && node.type().is_float() &&
                                     (call->is_extern() || call->is_intrinsic(Call::strict_div))
                                 ? 10
                                 : 1;
    };
    for (const Expr &value : values) {
        evaluate(essence(value));
    }
    std::vector<int> changes(last_uses.size() + 1);
    for (std::size_t place = 0; place < last_uses.size(); ++place) {
        ++changes[place];
        --changes[last_uses[place]];
    }
    std::partial_sum(changes.begin(), changes.end(), changes.begin());
    cost.registers = std::ranges::max(changes);
    return cost;
}

std::vector<std::size_t> thrifty_order(const Exprs &values, const StageKnobs &tile) {
    std::vector<std::size_t> by_rows(values.size());
    std::iota(by_rows.begin(), by_rows.end(), 0);
    std::vector<std::size_t> by_columns = by_rows;
    std::ranges::stable_sort(by_columns, {}, [&](std::size_t i) { return i % (values.size() / tile.rows); });
    return cost_of(permuted(values, by_columns)).registers < cost_of(values).registers ? by_columns : by_rows;
}

Cost tile_cost(const Stage &stage, const Definitions &definitions, const StageKnobs &tile, int channels) {
    const std::vector<Point> points = tile_points(stage, tile, channels);
    Cost most;
    for (const Definition &definition : definitions) {
        const Expr one = plain(bundle(definition.values));
        Exprs values;
        for (const Point &point : points) {
            std::ranges::copy(unbundle(replace(one, point)), std::back_inserter(values));
        }
        values = pair_extremes(unbundle(plain(bundle(values))), tile);
        Cost cost = cost_of(permuted(values, thrifty_order(values, tile)));
        // Loads come first and stores last, packed into words. A reduction's values each have a register.
        double bytes = 0;
        walk(bundle(values), [&](const Expr &node) {
            if (const Call *call = as_read(node); call != nullptr && call->name != stage.name) {
                const std::int64_t stride = Affine::of(call->args[0]).sole_factor(tile_index(0)) *
                                            std::max(channels, 1) * call->type.bytes();
                const bool is_wide = stride > call->type.bytes() && stride % word_bytes == 0;
                bytes += is_wide ? call->type.bytes() : 0;
                cost.instructions += is_wide ? 0 : lone_load_cost;
            }
            return as_read(node) == nullptr;
        });
        bytes = std::max(bytes, static_cast<double>(points.size()) * stage.point_bytes());
        cost.registers +=
            (bytes / word_bytes) + (stage.definitions.size() > 1 ? static_cast<double>(values.size()) : 0);
        most = {std::max(most.instructions, cost.instructions), std::max(most.registers, cost.registers)};
    }
    return most;
}

} // namespace tilewright::gpu
