#include "compiler/text/functions.h"

#include "generators/error.h"

#include <cmath>
#include <fmt/format.h>
#include <span>

namespace tilewright::text {
namespace {

using namespace Halide;
using Operands = std::vector<Value>;
using Exprs = std::vector<Expr>;
using Ranges = std::vector<Range>;

struct Function {
    std::size_t fewest, most; ///< Operands.
    std::function<Value(Operands &)> apply;
};

Range hull(const Ranges &ranges) {
    return {std::ranges::min(ranges, {}, &Range::min).min, std::ranges::max(ranges, {}, &Range::max).max};
}

template <typename Combine>
Range at_corners(const Ranges &r, Combine combine) {
    const auto [low, high] = std::minmax({combine(r[0].min, r[1].min), combine(r[0].min, r[1].max),
                                          combine(r[0].max, r[1].min), combine(r[0].max, r[1].max)});
    return {low, high};
}

double magnitude(Range range) {
    return std::max(-range.min, range.max);
}

Range quotient(const Ranges &r) {
    if (r[1].min > 0 || r[1].max < 0) {
        return at_corners(r, [](double a, double b) { return std::floor(a / b); });
    }
    return {r[0].min < 0 || r[1].min < 0 ? -magnitude(r[0]) : 0, magnitude(r[0])};
}

/// Halide's own division leaves a remainder that is never negative, and so rounds up for a negative divisor.
Expr floor_divide(const Exprs &e) {
    return e[0].type().is_int() ? e[0] / e[1] - select(e[1] < 0 && e[0] % e[1] != 0, cast(e[0].type(), 1), 0)
                                : e[0] / e[1];
}

Type integer_type(Range range, Type least) {
    const auto type = narrowest_integer(range, least.bits(), least.is_int());
    if (!type) {
        throw UsageError(
            fmt::format("the values here may reach {:.3g}, which 64 bits do not hold; cast an operand, "
                        "as in f32(...)",
                        magnitude(range)));
    }
    return *type;
}

/// Computes in the type that holds every operand and the result: an integer if they all are and `range_of` is
/// given, and otherwise f32. Numbers alone compute in f64. The first `skip` operands are conditions.
Value compute(Operands &operands, const std::function<Expr(const Exprs &)> &formula,
              const std::function<Range(const Ranges &)> &range_of, std::size_t skip = 0) {
    Value result = common_shape(operands);
    result.least = UInt(8);
    Ranges ranges;
    for (const Value &operand : std::span(operands).subspan(skip)) {
        if (operand.range) {
            ranges.push_back(*operand.range);
            result.least = Type(result.least.is_int() ? halide_type_int : operand.least.code(),
                                std::max(result.least.bits(), operand.least.bits()), 1);
        }
    }
    const bool whole = ranges.size() + skip == operands.size() && range_of != nullptr;
    Type type = Float(result.is_image() ? 32 : 64);
    result.range.reset();
    if (whole && result.is_image()) {
        result.range = range_of(ranges);
        ranges.push_back(*result.range);
        type = integer_type(hull(ranges), UInt(8));
    }

    Exprs converted;
    for (const Value &operand : operands) {
        converted.push_back(converted.size() < skip ? operand.expr : cast(type, operand.expr));
    }
    result.expr = formula(converted);
    if (result.is_condition()) {
        result.range = {0, 1};
        result.least = UInt(8);
    } else if (result.range) {
        result.expr = cast(integer_type(*result.range, result.least), result.expr);
    } else if (const auto known = result.is_image() ? std::nullopt : fixed(result.expr)) {
        return Value::number(*known, whole && *known == std::floor(*known));
    }
    return result;
}

Function arithmetic(std::size_t count, const std::function<Expr(const Exprs &)> &formula,
                    const std::function<Range(const Ranges &)> &range_of = nullptr) {
    return {count, count, [=](Operands &operands) { return compute(operands, formula, range_of); }};
}

/// For a formula whose result is most extreme where its operands are.
template <typename Formula>
Function monotonic(Formula formula) {
    return arithmetic(
        2, [=](const Exprs &e) { return formula(e[0], e[1]); },
        [=](const Ranges &r) { return at_corners(r, formula); });
}

template <typename Compare>
Function comparison(Compare compare) {
    return arithmetic(2, [=](const Exprs &e) { return compare(e[0], e[1]); }, hull);
}

Function rounding(Expr (*round)(Expr)) {
    return arithmetic(1, [=](const Exprs &e) { return e[0].type().is_float() ? round(e[0]) : e[0]; }, hull);
}

/// For a formula whose first `conditions` operands are true where they are not 0.
Function conditional(std::size_t count, std::size_t conditions,
                     const std::function<Expr(const Exprs &)> &formula) {
    return {count, count, [=](Operands &operands) {
                for (Value &operand : std::span(operands).first(conditions)) {
                    operand.expr = operand.is_condition() ? operand.expr : operand.expr != 0;
                }
                return compute(operands, formula, count > conditions ? hull : nullptr, conditions);
            }};
}

Function conversion(Type type) {
    return {1, 1, [=](Operands &operands) {
                Value result = operands[0];
                result.expr = saturate(type, result.expr);
                result.least = type;
                result.range.reset();
                if (!type.is_float()) {
                    const auto [low, high] = Range::of(type);
                    const Range before = operands[0].range.value_or(Range{low, high});
                    result.range = {std::clamp(before.min, low, high), std::clamp(before.max, low, high)};
                }
                return result;
            }};
}

Value channel(Operands &operands) {
    if (!operands[0].is_image() || operands[1].is_image()) {
        throw UsageError("channel takes an image and a number, as in channel(input, 0)");
    }
    Value result = operands[0];
    const Expr number = cast<double>(operands[1].expr);
    const Expr index = saturate(Int(32), number);
    const Expr valid =
        checked(index, cast<double>(index) == number && index >= 0 && index < result.channels,
                "there is no channel {}; the image has {}, counted from 0", {number, result.channels});
    result.expr = Internal::substitute(vars::c.name(), valid, result.expr);
    result.channels = 1;
    return result;
}

Value merge(Operands &operands) {
    for (Value &operand : operands) {
        if (operand.is_image()) {
            operand.expr = checked(operand.expr, operand.channels == 1,
                                   "merge takes images of one channel, not {}; use gray or channel()",
                                   {operand.channels});
            operand.expr = Internal::substitute(vars::c.name(), 0, operand.expr);
            operand.channels = 1;
        }
    }
    if (std::ranges::none_of(operands, &Value::is_image)) {
        throw UsageError("merge needs at least one image");
    }
    const auto by_channel = [](const Exprs &e) {
        Expr chosen = e[0];
        for (int i = 1; i < std::ssize(e); ++i) {
            chosen = select(vars::c == i, e[i], chosen);
        }
        return chosen;
    };
    Value result = compute(operands, by_channel, hull);
    result.channels = static_cast<int>(operands.size());
    return result;
}

const std::map<std::string, Function> &functions() {
    using std::max;
    using std::min;
    static const std::map<std::string, Function> table{
        {"+", monotonic(std::plus())},
        {"-", monotonic(std::minus())},
        {"*", monotonic(std::multiplies())},
        {"/", arithmetic(2, floor_divide, quotient)},
        {"%", arithmetic(
                  2, [](const Exprs &e) { return e[0] % e[1]; },
                  [](const Ranges &r) { return Range{0, max(magnitude(r[1]) - 1, 0.)}; })},
        {"<", comparison(std::less())},
        {"<=", comparison(std::less_equal())},
        {">", comparison(std::greater())},
        {">=", comparison(std::greater_equal())},
        {"==", comparison(std::equal_to())},
        {"!=", comparison(std::not_equal_to())},
        {"&&", conditional(2, 2, [](const Exprs &e) { return e[0] && e[1]; })},
        {"||", conditional(2, 2, [](const Exprs &e) { return e[0] || e[1]; })},
        {"!", conditional(1, 1, [](const Exprs &e) { return !e[0]; })},
        {"select", conditional(3, 1, [](const Exprs &e) { return select(e[0], e[1], e[2]); })},
        {"min", arithmetic(
                    2, [](const Exprs &e) { return Halide::min(e[0], e[1]); },
                    [](const Ranges &r) { return Range{min(r[0].min, r[1].min), min(r[0].max, r[1].max)}; })},
        {"max", arithmetic(
                    2, [](const Exprs &e) { return Halide::max(e[0], e[1]); },
                    [](const Ranges &r) { return Range{max(r[0].min, r[1].min), max(r[0].max, r[1].max)}; })},
        {"clamp",
         {3, 3,
          [](Operands &v) { return apply_function("max", {apply_function("min", {v[0], v[2]}), v[1]}); }}},
        {"abs", arithmetic(
                    1, [](const Exprs &e) { return e[0].type().is_uint() ? e[0] : abs(e[0]); },
                    [](const Ranges &r) { return Range{0, magnitude(r[0])}; })},
        {"floor", rounding(Halide::floor)},
        {"ceil", rounding(Halide::ceil)},
        {"round", rounding(Halide::round)},
        {"sqrt", arithmetic(1, [](const Exprs &e) { return sqrt(e[0]); })},
        {"exp", arithmetic(1, [](const Exprs &e) { return exp(e[0]); })},
        {"log", arithmetic(1, [](const Exprs &e) { return log(e[0]); })},
        {"pow", arithmetic(2, [](const Exprs &e) { return pow(e[0], e[1]); })},
        {"u8", conversion(UInt(8))},
        {"u16", conversion(UInt(16))},
        {"i16", conversion(Int(16))},
        {"i32", conversion(Int(32))},
        {"f32", conversion(Float(32))},
        {"channel", {2, 2, channel}},
        {"merge", {2, 16, merge}}};
    return table;
}

} // namespace

std::vector<std::string> function_names() {
    std::vector<std::string> names;
    for (const auto &[name, function] : functions()) {
        if (std::isalpha(name[0]) != 0) {
            names.push_back(name);
        }
    }
    return names;
}

Value apply_function(const std::string &name, std::vector<Value> operands) {
    if (name == "-" && operands.size() == 1) {
        operands.insert(operands.begin(), Value::number(0, true));
    }
    const auto &[fewest, most, apply] = functions().at(name);
    if (operands.size() < fewest || operands.size() > most) {
        throw UsageError(fmt::format("{} takes {}{} value{}, not {}", name, fewest,
                                     most > fewest ? fmt::format(" to {}", most) : "", most > 1 ? "s" : "",
                                     operands.size()));
    }
    return apply(operands);
}

} // namespace tilewright::text
