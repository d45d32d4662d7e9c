#include "cell_spu_backend/formula.h"

#include "generators/error.h"

#include <fmt/format.h>

namespace tilewright::spu {
namespace {

using namespace ir;

constexpr int first_result = 2 * TW_SPU_DIMENSIONS;

template <typename Node>
Exprs operands_of(const Expr &e) {
    const auto *node = e.as<Node>();
    return node != nullptr ? Exprs{node->a, node->b} : Exprs{};
}

/// `e` in terms that a formula has, or nothing if it is in those already.
Expr reduced(const Expr &e) {
    if (const auto *node = e.as<GT>()) {
        return node->b < node->a;
    }
    if (const auto *node = e.as<LE>()) {
        return !(node->b < node->a);
    }
    if (const auto *node = e.as<GE>()) {
        return !(node->a < node->b);
    }
    if (const auto *node = e.as<NE>()) {
        return !(node->a == node->b);
    }
    if (const auto *node = e.as<Not>()) {
        return select(node->a, const_false(), const_true());
    }
    if (const auto *node = e.as<Mod>()) {
        const Expr whole = e.type().is_float() ? floor(node->a / node->b) : node->a / node->b;
        return select(node->b == 0, node->b, node->a - (whole * node->b));
    }
    const auto *call = e.as<Call>();
    if (call == nullptr) {
        return {};
    }
    const Exprs &args = call->args;
    if (call->is_strict_float_intrinsic()) {
        return unstrictify_float(call);
    }
    if (call->is_tag() ||
        Call::as_intrinsic(e, {Call::promise_clamped, Call::unsafe_promise_clamped}) != nullptr) {
        return args[0];
    }
    if (call->is_intrinsic(Call::abs)) {
        return cast(e.type(), max(args[0], make_zero(args[0].type()) - args[0]));
    }
    if (call->name.starts_with("ceil_f")) {
        return -floor(-args[0]);
    }
    if (Call::as_intrinsic(e, {Call::shift_left, Call::shift_right}) != nullptr && is_const(args[1])) {
        const Expr unit = make_one(e.type()) << args[1];
        return call->is_intrinsic(Call::shift_left) ? args[0] * unit : args[0] / unit;
    }
    return call->is_intrinsic() ? lower_intrinsic(call) : Expr();
}

} // namespace

Bounds Formula::argument(int dimensions) {
    Bounds box;
    const auto end = [](int slot) { return int_variable(fmt::format("{}{}", box_end_prefix, slot)); };
    for (int d = 0; d < dimensions; ++d) {
        box.push_back({end(2 * d), end((2 * d) + 1)});
    }
    return box;
}

int Formula::step(tw_spu_operator operation, const Exprs &operands) {
    tw_spu_step result{.operation = operation};
    std::ranges::transform(operands, result.operands, [&](const Expr &operand) { return slot(operand); });
    steps.push_back(result);
    return first_result + static_cast<int>(steps.size()) - 1;
}

int Formula::slot(const Expr &e) {
    if (numbers_.includes(e)) {
        return -1 - numbers_.number_of(e);
    }
    if (const auto known = slots_.find(e); known != slots_.end()) {
        return known->second;
    }
    const Expr simpler = reduced(e);
    int result = simpler.defined() ? slot(simpler) : compile(e);
    if (e.type() == Float(32)) {
        steps.push_back({TW_SPU_SINGLE, {result, 0, 0}});
        result = first_result + static_cast<int>(steps.size()) - 1;
    }
    return slots_[e] = result;
}

int Formula::compile(const Expr &e) {
    for (const auto &[operands, operation] :
         {std::pair{operands_of<Add>(e), TW_SPU_ADD},
          {operands_of<Sub>(e), TW_SPU_SUBTRACT},
          {operands_of<Mul>(e), TW_SPU_MULTIPLY},
          {operands_of<Div>(e), e.type().is_float() ? TW_SPU_DIVIDE : TW_SPU_QUOTIENT},
          {operands_of<Min>(e), TW_SPU_MIN},
          {operands_of<And>(e), TW_SPU_MIN},
          {operands_of<Max>(e), TW_SPU_MAX},
          {operands_of<Or>(e), TW_SPU_MAX},
          {operands_of<LT>(e), TW_SPU_LESS},
          {operands_of<EQ>(e), TW_SPU_EQUAL}}) {
        if (!operands.empty()) {
            return step(operation, operands);
        }
    }
    if (const auto *node = e.as<Variable>(); node != nullptr && node->name.starts_with(box_end_prefix)) {
        return std::stoi(node->name.substr(box_end_prefix.size()));
    }
    if (const auto *node = e.as<Select>()) {
        return step(TW_SPU_SELECT, {node->condition, node->true_value, node->false_value});
    }
    if (const auto *node = e.as<Cast>()) {
        const Expr &value = node->value;
        return slot(value.type().is_float() && !e.type().is_float()
                        ? select(value < 0, ceil(value), floor(value))
                        : value);
    }
    const auto *call = e.as<Call>();
    if (call != nullptr && call->is_intrinsic(Call::if_then_else)) {
        return step(TW_SPU_SELECT, call->args);
    }
    if (call != nullptr && (call->name.starts_with("floor_f") || call->is_intrinsic(Call::round))) {
        return step(call->is_intrinsic() ? TW_SPU_ROUND : TW_SPU_FLOOR, call->args);
    }
    throw UsageError(
        fmt::format("the bounds of a coordinate depend on {}, which tiles for SPEs cannot follow; clamp the "
                    "coordinate between sums and multiples of x and y",
                    call != nullptr ? call->name : "its bits"));
}

tw_spu_bounds Formula::bounds(int stage, const Bounds &box) {
    tw_spu_bounds result{.stage = stage};
    for (std::size_t d = 0; d < TW_SPU_DIMENSIONS; ++d) {
        result.min[d] = slot(d < box.size() ? share(box[d].min) : 0);
        result.max[d] = slot(d < box.size() ? share(box[d].max) : 0);
    }
    return result;
}

} // namespace tilewright::spu
