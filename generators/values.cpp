#include "generators/values.h"

#include "generators/error.h"
#include "runtime/names.h"

#include <cmath>
#include <fmt/format.h>

namespace tilewright {

using namespace Halide;

std::optional<double> fixed(const Expr &e) {
    return Internal::as_const_float(Internal::simplify(cast<double>(e)));
}

double fixed_or(const Expr &e, double worst) {
    return fixed(e).value_or(worst);
}

Expr choose(const Expr &condition, const Expr &if_true, const Expr &if_false) {
    if (const auto known = fixed(condition)) {
        return *known != 0 ? if_true : if_false;
    }
    return select(condition, if_true, if_false);
}

Expr checked(const Expr &value, const Expr &condition, const std::string &message,
             const std::vector<Expr> &shown) {
    const auto known = fixed(condition);
    if (known.value_or(0) != 0) {
        return value;
    }
    const std::vector<std::string> texts = Internal::split_string(message, "{}");
    std::vector<Expr> parts{value, Expr(texts[0])};
    std::string text = texts[0];
    for (std::size_t i = 0; i < shown.size(); ++i) {
        const auto number = fixed(shown[i]);
        text += (number ? fmt::format("{:.10g}", *number) : "open") + texts[i + 1];
        parts.insert(parts.end(), {shown[i], Expr(texts[i + 1])});
    }
    if (known) {
        throw UsageError(text);
    }
    // Halide's require() would print the value too, and join the parts with spaces.
    using Internal::Call;
    const Expr words = Call::make(type_of<const char *>(), Call::stringify, {parts.begin() + 1, parts.end()},
                                  Call::PureIntrinsic);
    const Expr error =
        Call::make(Int(32), "halide_error_requirement_failed", {Expr(""), words}, Call::Extern);
    return Call::make(value.type(), Call::require, {condition, value, error}, Call::Intrinsic);
}

Range Range::of(Type type) {
    if (type.is_float()) {
        return {-HUGE_VAL, HUGE_VAL};
    }
    const double span = std::ldexp(1, type.bits());
    // The largest double below 2^63 stands for the top of the 64-bit types.
    const auto below = [](double end) { return std::floor(std::nextafter(end, 0)); };
    return type.is_int() ? Range{-span / 2, below(span / 2)} : Range{0, below(span)};
}

std::optional<Type> narrowest_integer(Range range, int bits, bool is_signed) {
    for (const Type type : {UInt(8), UInt(16), Int(16), Int(32), Int(64)}) {
        if (type.bits() >= bits && (type.is_int() || !is_signed) && range.within(Range::of(type))) {
            return type;
        }
    }
    return std::nullopt;
}

Expr saturate(Type type, const Expr &value) {
    if (type.is_float() || type.can_represent(value.type())) {
        return cast(type, value);
    }
    if (!value.type().is_float()) {
        return saturating_cast(type, value);
    }
    // f32 cannot hold the ends of a 32-bit range.
    const Expr real = type.bits() > 16 ? cast<double>(value) : value;
    const auto [low, high] = Range::of(type);
    const auto constant = [&](double number) { return Internal::make_const(real.type(), number); };
    const Expr bounded =
        clamp(select(real == real, real, constant(0)), constant(low), constant(high)); // NOLINT
    return cast(type, type.bits() > 16 ? round(bounded) : cast<int>(round(bounded)));
}

Expr shift_rounding_up(const Expr &value, int bits) {
    return bits == 0 ? value
                     : (value + Internal::make_const(value.type(), std::int64_t{1} << (bits - 1))) >> bits;
}

Expr shift_rounding_to_even(const Expr &value, const Expr &bits) {
    const Expr one = Internal::make_one(value.type());
    const Expr count = cast(UInt(value.type().bits()), bits);
    const Expr half = (one << count) >> 1;
    const Expr any = min(half, one);
    return fixed(bits) == 0 ? value : (value + (half - any) + ((value >> count) & any)) >> count;
}

Expr exceeds(const Expr &sample, const Expr &level) {
    const Type type = sample.type();
    if (type.is_float()) {
        return sample > cast(type, level);
    }
    const Expr whole = floor(cast<double>(level));
    return sample > saturate(type, whole) || whole < Expr(Range::of(type).min);
}

Type at_most_16_bits(const char *op, const Image &input) {
    const Type type = input.type();
    if (type != Float(32) && type.bits() > 16) {
        throw UsageError(
            fmt::format("{}: the input is {}; cast it to u8, u16, i16 or f32", op, name_of(type)));
    }
    return type;
}

Type halide_type(tw_type type) {
    const int bits = 8 * tw_type_size(type);
    switch (type_name(type)[0]) {
    case 'u':
        return UInt(bits);
    case 'i':
        return Int(bits);
    default:
        return Float(bits);
    }
}

std::string name_of(Type type) {
    if (type.is_bool()) {
        return "bool";
    }
    const char *integer = type.is_int() ? "i" : "u";
    return fmt::format("{}{}", type.is_float() ? "f" : integer, type.bits());
}

} // namespace tilewright
