// Single precision truncates and knows no NaN; neither precision divides or takes roots, and doubles do not
// compare or convert to integers. Comparisons here work on the bits, and so are IEEE's.
#include "cell_spu_backend/emit/legalise.h"

#include <cmath>

namespace tilewright::spu {
namespace {

using namespace ir;

Expr number(Type type, double value) {
    return make_const(type, value);
}

Expr bits_of(const Expr &e) {
    return reinterpret(Int(e.type().bits()), e);
}

Expr magnitude_bits(const Expr &e) {
    return bits_of(e) & Int(e.type().bits()).max();
}

Expr infinity_bits(Type type) {
    return type.bits() == 32 ? Expr(0x7F800000) : Expr(std::int64_t{0x7FF} << 52);
}

Expr is_not_a_number(const Expr &e) {
    return magnitude_bits(e) > infinity_bits(e.type());
}

/// An integer in the same order as the float, with both zeros equal.
Expr ordinal(const Expr &e) {
    return select(bits_of(e) < 0, -magnitude_bits(e), magnitude_bits(e));
}

Expr with_sign_of(const Expr &sign, const Expr &e) {
    return reinterpret(e.type(), magnitude_bits(e) | (bits_of(sign) & Int(e.type().bits()).min()));
}

/// a * b + c and c - a * b, rounded once.
Expr plus_product(const Expr &c, const Expr &a, const Expr &b) {
    return instruction(a.type(), a.type().bits() == 32 ? Op::fma : Op::dfma, {a, b, c});
}
Expr minus_product(const Expr &c, const Expr &a, const Expr &b) {
    return instruction(a.type(), a.type().bits() == 32 ? Op::fnms : Op::dfnms, {a, b, c});
}

/// Newton's steps end just below a single's exact result. This takes the next value up, unless it is too
/// large.
Expr last_step_up(const Expr &low, const std::function<Expr(const Expr &)> &remainder) {
    const Expr next = reinterpret<float>(bits_of(low) + 1);
    return select(bits_of(remainder(next)) < 0, low, next);
}

Expr first_estimate(const Expr &e, Op op, std::int64_t double_bits) {
    if (e.type().bits() == 32) {
        return instruction(Float(32), Op::fi, {e, instruction(Float(32), op, {e})});
    }
    // Negating the exponent, or half of it, is right to four bits.
    return reinterpret<double>(Expr(double_bits) - (op == Op::frest ? bits_of(e) : bits_of(e) >> 1));
}

int newton_steps(Type type) {
    return type.bits() == 32 ? 1 : 4;
}

Expr divide(const Expr &dividend, const Expr &divisor) {
    const Type type = dividend.type();
    const Expr a = abs(dividend);
    const Expr b = abs(divisor);
    Expr inverse = first_estimate(b, Op::frest, 0x7FDE623822FC16E6);
    for (int i = 0; i < newton_steps(type); ++i) {
        inverse = plus_product(inverse, minus_product(number(type, 1), b, inverse), inverse);
    }
    const auto remainder = [&](const Expr &quotient) { return minus_product(a, b, quotient); };
    Expr quotient = plus_product(a * inverse, remainder(a * inverse), inverse);
    quotient = type.bits() == 32 ? last_step_up(quotient, remainder) : quotient;

    const Expr infinity = infinity_bits(type);
    const Expr is_large = bits_of(a) == infinity || bits_of(b) == 0;
    const Expr is_small = bits_of(a) == 0 || bits_of(b) == infinity;
    quotient = select(is_not_a_number(a) || is_not_a_number(b) || (is_large && is_small), number(type, NAN),
                      is_large, number(type, HUGE_VAL), is_small, number(type, 0), quotient);
    return with_sign_of(reinterpret(type, bits_of(dividend) ^ bits_of(divisor)), quotient);
}

Expr square_root(const Expr &a) {
    const Type type = a.type();
    const Expr half = number(type, 0.5);
    Expr inverse = first_estimate(a, Op::frsqest, 0x5FE6EB50C7B537A9);
    for (int i = 0; i < newton_steps(type); ++i) {
        inverse = plus_product(inverse, minus_product(number(type, 1), a * inverse, inverse), inverse * half);
    }
    const auto remainder = [&](const Expr &root) { return minus_product(a, root, root); };
    Expr root = plus_product(a * inverse, remainder(a * inverse), inverse * half);
    root = type.bits() == 32 ? last_step_up(root, remainder) : root;
    return select(magnitude_bits(a) == 0 || bits_of(a) >= infinity_bits(type), a, bits_of(a) < 0,
                  number(type, NAN), root);
}

/// To the nearest whole number, and to the even one of two.
Expr nearest_whole(const Expr &e) {
    const Type type = e.type();
    const Expr all_whole = number(type, type.bits() == 32 ? 0x1p23 : 0x1p52);
    Expr whole = (abs(e) + all_whole) - all_whole;
    if (type.bits() == 32) {
        // That has truncated.
        const Expr is_odd = bits_of(abs(e) + all_whole) & 1;
        whole = select(bits_of(abs(e) - whole) + is_odd > bits_of(0.5F), whole + 1, whole);
    }
    return select(magnitude_bits(e) < bits_of(all_whole), with_sign_of(e, whole), e);
}

Expr round_down(const Expr &e) {
    const Expr whole = round(e);
    return select(whole > e, whole - 1, whole);
}

Expr integer_to_double(const Expr &e, Ranges &ranges) {
    const Type type = e.type();
    if (type.bits() == 64 && !ranges.fits(e, Int(32))) {
        return plus_product(cast<double>(low_word(e)), cast<double>(cast(type.with_bits(32), high_word(e))),
                            Expr(0x1p32));
    }
    // The low word of 2^52 counts ones.
    const bool is_signed = !ranges.fits(e, UInt(32));
    const Expr word = is_signed ? cast<int>(e) ^ Int(32).min() : cast<int>(e);
    return reinterpret<double>(join_words(0x43300000, word)) - Expr(is_signed ? 0x1p52 + 0x1p31 : 0x1p52);
}

Expr double_to_integer(Type type, const Expr &e) {
    const Expr exponent = cast<int>((high_word(e) >> 20) & 0x7FF);
    const Expr digits = (reinterpret<std::uint64_t>(e) << 11) | Expr(std::uint64_t{1} << 63);
    const Expr whole =
        select(exponent < 1023, make_zero(UInt(64)), digits >> cast<std::uint64_t>((1086 - exponent) & 63));
    return cast(type, select(bits_of(e) < 0, make_zero(UInt(64)) - whole, whole));
}

Expr convert(Type type, const Expr &e, Ranges &ranges) {
    const Type from = e.type();
    if (type.is_bool()) {
        return e != 0;
    }
    if (from.is_float() && type.is_float()) {
        return type.bits() == 64 ? instruction(type, Op::fesd, {join_words(bits_of(e), 0)})
                                 : reinterpret<float>(high_word(instruction(from, Op::frds, {e})));
    }
    if (from.is_float()) {
        if (from.bits() == 64 || type.bits() == 64) {
            return double_to_integer(type, cast<double>(e));
        }
        return type == UInt(32) ? instruction(type, Op::cfltu, {e, 0})
                                : cast(type, instruction(Int(32), Op::cflts, {e, 0}));
    }
    if (type.bits() == 64) {
        return integer_to_double(e, ranges);
    }
    if (from.is_int() && from.bits() <= 16) {
        // At the top of the word it needs no sign, and the conversion scales it back.
        const int spare = 32 - from.bits();
        return instruction(type, Op::csflt,
                           {cast<std::uint32_t>(cast(UInt(from.bits()), e)) << spare, spare});
    }
    return ranges.fits(e, Int(25)) ? instruction(type, Op::csflt, {cast<int>(e), 0})
                                   : cast<float>(cast<double>(e));
}

Expr power(const Expr &x, const Expr &y) {
    const Expr size = exp(log(abs(x)) * y);
    const Expr of_negative = select(floor(y) != y, NAN, floor(y * 0.5F) * 2 != y, -size, size);
    return select(y == 0, 1.F, x == 0, select(y > 0, 0.F, HUGE_VALF), x > 0, size, of_negative);
}

/// Halide's own polynomials, with the ends of their ranges put right for floats that do not overflow.
Expr transcendental(const std::string &name, const Exprs &args) {
    const Expr &x = args[0];
    if (name == "exp") {
        return select(is_nan(x), x, x > 88.72F, HUGE_VALF, x < -87.3F, 0.F, share(halide_exp(x)));
    }
    if (name == "log") {
        return select(is_nan(x) || x == HUGE_VALF, x, share(halide_log(x)));
    }
    if (name == "pow") {
        return power(x, args[1]);
    }
    if (name == "sin" || name == "cos") {
        return share(name == "sin" ? fast_sin(x) : fast_cos(x));
    }
    if (name == "tan") {
        return sin(x) / cos(x);
    }
    return name == "tanh" ? with_sign_of(x, 1 - (2 / (exp(2 * abs(x)) + 1))) : Expr();
}

Expr legalise_call(const Call &call) {
    const Type type = call.type;
    const Exprs &args = call.args;
    // The functions of floats have their type after their name, as in sqrt_f32.
    const std::string name = call.is_extern() ? call.name.substr(0, call.name.rfind("_f")) : call.name;
    const std::map<std::string, std::function<Expr()>> functions{
        {"abs", [&] { return reinterpret(type, magnitude_bits(args[0])); }},
        {"absd", [&] { return abs(args[0] - args[1]); }},
        {"round", [&] { return nearest_whole(args[0]); }},
        {"floor", [&] { return round_down(args[0]); }},
        {"ceil",
         [&] {
             return with_sign_of(args[0],
                                 select(round(args[0]) < args[0], round(args[0]) + 1, round(args[0])));
         }},
        {"trunc", [&] { return with_sign_of(args[0], round_down(abs(args[0]))); }},
        {"sqrt", [&] { return square_root(args[0]); }},
        {"fast_inverse", [&] { return 1 / args[0]; }},
        {"fast_inverse_sqrt", [&] { return 1 / sqrt(args[0]); }},
        {"nan", [&] { return number(type, NAN); }},
        {"inf", [&] { return number(type, HUGE_VAL); }},
        {"neg_inf", [&] { return number(type, -HUGE_VAL); }},
        {"is_nan", [&] { return is_not_a_number(args[0]); }},
        {"is_inf", [&] { return magnitude_bits(args[0]) == infinity_bits(args[0].type()); }},
        {"is_finite", [&] { return magnitude_bits(args[0]) < infinity_bits(args[0].type()); }}};
    if (const auto found = functions.find(name); found != functions.end()) {
        return found->second();
    }
    return call.is_extern() && type == Float(32) && !args.empty() ? transcendental(name, args)
                                                                  : lower_intrinsic(&call);
}

template <typename Node>
Expr compare(const Expr &e) {
    const auto *node = e.as<Node>();
    if (node == nullptr) {
        return {};
    }
    return Node::make(ordinal(node->a), ordinal(node->b)) &&
           !(is_not_a_number(node->a) || is_not_a_number(node->b));
}

template <typename Node, Op Single, Op Double>
Expr directly(const Expr &e) {
    const auto *node = e.as<Node>();
    return node != nullptr
               ? instruction(e.type(), e.type().bits() == 32 ? Single : Double, {node->a, node->b})
               : Expr();
}

} // namespace

Expr legalise_float(const Expr &e, Ranges &ranges) {
    for (const auto rule : {compare<GT>, compare<LE>, compare<EQ>, directly<Add, Op::fa, Op::dfa>,
                            directly<Sub, Op::fs, Op::dfs>, directly<Mul, Op::fm, Op::dfm>}) {
        if (Expr simpler = rule(e); simpler.defined()) {
            return simpler;
        }
    }
    if (const auto *node = e.as<Min>()) {
        return select(node->a < node->b, node->a, node->b);
    }
    if (const auto *node = e.as<Max>()) {
        return select(node->a > node->b, node->a, node->b);
    }
    if (const auto *node = e.as<Div>()) {
        return divide(node->a, node->b);
    }
    if (const auto *node = e.as<Mod>()) {
        return node->a - (node->b * floor(node->a / node->b));
    }
    if (const auto *node = e.as<Cast>()) {
        return node->value.type() == e.type() ? node->value : convert(e.type(), node->value, ranges);
    }
    const auto *call = e.as<Call>();
    return call != nullptr ? legalise_call(*call) : Expr();
}

} // namespace tilewright::spu
