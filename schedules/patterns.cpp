#include "schedules/patterns.h"

#include "schedules/interior.h"

#include <numeric>
#include <ranges>

namespace tilewright {

using namespace ir;

int period_of(const Definitions &definitions, int dimension, int longest) {
    const std::string name = axis_name(dimension);
    std::int64_t period = 1;
    const auto include = [&](const auto *division) {
        if (division != nullptr && division->type == Int(32) && is_const(division->b) &&
            uses(division->a, name) && !uses(tidy(division->a - axis(dimension)), name)) {
            const std::int64_t both = std::lcm(period, as_const_int(division->b).value_or(1));
            period = both > 0 && both <= longest ? both : period;
        }
    };
    for (const Definition &definition : definitions) {
        walk(definition.body(), [&](const Expr &node) {
            include(node.as<Div>());
            include(node.as<Mod>());
            return true;
        });
    }
    return static_cast<int>(period);
}

bool is_channelwise(const Definitions &definitions,
                    const std::function<bool(const std::string &)> &lies_alike) {
    const auto is_plain = [](const Expr &e) { return !uses(e, axis_name(0)) && !uses(e, axis_name(2)); };
    bool alike = true;
    for (const Definition &definition : definitions) {
        alike = alike && definition.at.size() == 3 && definition.is_pure_in(0) && definition.is_pure_in(2) &&
                is_plain(definition.at[1]);
        walk(bundle({bundle(definition.values), definition.predicate}), [&](const Expr &node) {
            const Call *call = as_read(node);
            if (call == nullptr) {
                alike = alike && (node.as<Variable>() == nullptr || is_plain(node));
            } else if (!is_plain(node)) {
                alike = alike && call->args.size() == 3 && lies_alike(call->name) &&
                        equal(call->args[2], axis(2)) && is_plain(call->args[1]) &&
                        is_plain(tidy(resolve_hints(call->args[0]) - axis(0)));
            }
            return alike && call == nullptr;
        });
    }
    return alike;
}

void share_open_channels(Graph &graph) {
    const Stage &first = graph.stages[0];
    if (first.kind != Stage::Kind::input || first.dimensions != 3 || first.channels != 0) {
        return;
    }
    const Expr channels = image_field(first, "image", 2);
    std::set<std::string> alike{first.name};
    for (const Stage &stage : graph.stages) {
        const bool reads_image = std::ranges::any_of(stage.definitions, [&](const Definition &definition) {
            return std::ranges::any_of(definition.reads(),
                                       [&](const Call *call) { return alike.contains(call->name); });
        });
        if (!reads_image && stage.kind != Stage::Kind::output) {
            continue;
        }
        alike.insert(stage.name);
        const bool same_count = stage.kind == Stage::Kind::computed ||
                                (stage.kind == Stage::Kind::output && equal(stage.size[2], channels));
        if (!same_count ||
            !is_channelwise(find_interior(stage.definitions, 0).definitions,
                            [&](const std::string &source) { return alike.contains(source); })) {
            return;
        }
    }
    for (Stage &stage : graph.stages) {
        stage.shared_channels = alike.contains(stage.name) ? channels : Expr();
    }
}

std::optional<Definition> as_running_sum(const Stage &stage) {
    constexpr int fewest_rows = 5;
    if (stage.definitions.size() != 2 || !stage.temporaries.empty() || !stage.is_pure()) {
        return std::nullopt;
    }
    const Definition &update = stage.definitions[1];
    if (update.reduction.size() != 1 || !is_const_one(update.predicate) ||
        as_const_int(update.reduction[0].extent).value_or(fewest_rows) < fewest_rows) {
        return std::nullopt;
    }
    const auto &[name, first, count] = update.reduction[0];
    Definition running = stage.definitions[0];
    Exprs above = running.at;
    above[1] -= 1;
    for (int value = 0; value < std::ssize(stage.types); ++value) {
        const Type type = stage.types[value];
        const auto *sum = update.values[value].as<Add>();
        if (type.is_float() || !is_const_zero(running.values[value]) || sum == nullptr ||
            !equal(sum->a, read(type, stage.name, update.at, value))) {
            return std::nullopt;
        }
        const auto term = [&, name = name](const Expr &row, const Expr &place) {
            // A constant border has the row in a condition too.
            return replace(tidy_coordinates(replace(sum->b, {{axis_name(1), row}, {name, place}})),
                           [](const Expr &node) {
                               return node.type().is_bool() && !reads_any_stage(node) ? tidy(node) : Expr();
                           });
        };
        const Expr r = int_variable(name);
        if (reads_stage(sum->b, stage.name) || !graph_equal(term(axis(1) + 1, r - 1), term(axis(1), r))) {
            return std::nullopt;
        }
        running.values[value] = read(type, stage.name, above, value) - term(axis(1), first - 1) +
                                term(axis(1), first + count - 1);
    }
    return running.with_body(share(running.body()));
}

Expr packed_condition(const Stage &stage, const Definition &update, int value) {
    const Call *merge = Call::as_intrinsic(update.values[value], {Call::bitwise_or});
    const Call *shift = merge != nullptr ? Call::as_intrinsic(merge->args[1], {Call::shift_left}) : nullptr;
    const Cast *bit = shift != nullptr ? shift->args[0].as<Cast>() : nullptr;
    const Type type = stage.type_of(value);
    const auto &[name, first, count] = update.reduction[0];
    const bool matches = bit != nullptr && bit->value.type().is_bool() && is_const_zero(first) &&
                         is_const(count, type.bits()) &&
                         equal(shift->args[1], cast(type, int_variable(name))) &&
                         equal(merge->args[0], read(type, stage.name, update.at, value));
    return matches && !reads_stage(bit->value, stage.name) ? bit->value : Expr();
}

bool packs_bits(const Stage &stage, const Definition &update) {
    return stage.temporaries.empty() && update.reduction.size() == 1 && is_const_one(update.predicate) &&
           std::ranges::all_of(std::views::iota(0, static_cast<int>(stage.types.size())),
                               [&](int value) { return packed_condition(stage, update, value).defined(); });
}

bool packs_bits(const Stage &stage) {
    return stage.is_pure() && std::ranges::any_of(stage.definitions, [&](const Definition &update) {
               return packs_bits(stage, update);
           });
}

bool is_gated(const Stage &stage, const Definition &update) {
    return reads_any_stage(update.predicate) && !reads_stage(update.predicate, stage.name) &&
           std::ranges::none_of(update.reduction, [&](const ReductionVariable &variable) {
               return uses(update.predicate, variable.var);
           });
}

} // namespace tilewright
