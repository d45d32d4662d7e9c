// The SPU has no division, no 64-bit arithmetic, no saturation, and little for bytes.
#include "cell_spu_backend/emit/legalise.h"

namespace tilewright::spu {
namespace {

using namespace ir;

Expr u32(const Expr &e) {
    return cast<std::uint32_t>(e);
}

Expr as_unsigned(const Expr &e) {
    return cast(e.type().with_code(halide_type_uint), e);
}

Expr multiply_64(const Expr &a, const Expr &b) {
    const auto part = [](const Expr &e, int i) { return u32(cast<std::uint16_t>(low_word(e) >> (16 * i))); };
    const auto product = [&](int i, int j) { return part(a, i) * part(b, j); };
    const Expr top = product(1, 1) + (high_word(a) * low_word(b)) + (low_word(a) * high_word(b));
    const auto middle = [&](int i) { return cast<std::uint64_t>(product(i, 1 - i)) << 16; };
    return cast(a.type(), join_words(top, product(0, 0)) + middle(0) + middle(1));
}

/// Shifts of words by 32 to 63, or by as much below 0, give 0, so the parts that do not apply vanish.
Expr shift_64(const Expr &value, const Expr &count, bool left) {
    if (!left && value.type().is_int()) {
        const Expr sign = as_unsigned(value >> 56 >> 8);
        return cast(value.type(), shift_64(as_unsigned(value) ^ sign, count, false) ^ sign);
    }
    const Expr n = cast<int>(count);
    const auto up = [](const Expr &word, const Expr &by) {
        return instruction(UInt(32), Op::shl, {word, by});
    };
    const auto down = [](const Expr &word, const Expr &by) {
        return instruction(UInt(32), Op::rotm, {word, -by});
    };
    const Expr high = high_word(value);
    const Expr low = low_word(value);
    return cast(value.type(),
                left ? join_words(up(high, n) | down(low, 32 - n) | up(low, n - 32), up(low, n))
                     : join_words(down(high, n), down(low, n) | up(high, 32 - n) | down(high, n - 32)));
}

Expr legalise_shift(const Call &call, Ranges &ranges) {
    const bool left = call.is_intrinsic(Call::shift_left);
    const Expr &value = call.args[0];
    const Expr &count = call.args[1];
    const auto shifted = [](const Expr &e, const Expr &by, bool up) { return up ? e << by : e >> by; };
    if (!(ranges(count) >= 0)) {
        return select(count < 0, shifted(value, as_unsigned(-count), !left),
                      shifted(value, as_unsigned(count), left));
    }
    if (const auto known = ranges(count); known.is_single_point() && known.min % 8 == 0) {
        return {};
    }
    if (call.type.bits() == 8) {
        return cast(call.type, shifted(cast(call.type.widen(), value), cast<std::uint16_t>(count), left));
    }
    return call.type.bits() == 64 ? shift_64(value, count, left) : Expr();
}

/// Two estimates in floats, each of them a little low, and a correction.
Expr divide_32(const Expr &a, const Expr &b) {
    const auto real = [](const Expr &e) { return instruction(Float(32), Op::cuflt, {e, 0}); };
    const Expr divisor = real(b);
    const Expr rough =
        instruction(Float(32), Op::fi, {divisor, instruction(Float(32), Op::frest, {divisor})});
    const Expr error = instruction(Float(32), Op::fnms, {divisor, rough, 1.F});
    const Expr inverse =
        reinterpret<float>(reinterpret<int>(instruction(Float(32), Op::fma, {error, rough, rough})) - 8);
    const auto estimate = [&](const Expr &rest) {
        return instruction(UInt(32), Op::cfltu, {real(rest) * inverse, 0});
    };
    const Expr first = estimate(a);
    const Expr second = first + estimate(a - (first * b));
    return second + u32(a - (second * b) >= b);
}

/// A bit at a time, from the highest that `a` may have.
Expr divide_64(const Expr &a, const Expr &b) {
    Expr rest = make_zero(UInt(64));
    Expr bits = a;
    for (int i = 0; i < 64; ++i) {
        const Expr carry = high_word(rest) >> 31 != 0;
        rest = rest + rest + cast<std::uint64_t>(high_word(bits) >> 31);
        const Expr goes = carry || rest >= b;
        rest = select(goes, rest - b, rest);
        bits = bits + bits + cast<std::uint64_t>(goes);
    }
    return bits;
}

/// Halide's division leaves a remainder that is never negative, and gives 0 for a divisor of 0.
Expr divide(const Expr &a, const Expr &b, Ranges &ranges) {
    const Type type = a.type();
    if (const auto bits = is_const_power_of_two_integer(b)) {
        return a >> *bits;
    }
    if (type.bits() < 32) {
        return cast(type, cast<int>(a) / cast<int>(b));
    }
    if (const auto divisor = ranges(b); divisor.is_single_point() && divisor.min > 2 &&
                                        ranges.fits(a, UInt(15)) && ranges.fits(b, UInt(15))) {
        // With 15 bits more than the divisor has, the rounded-up reciprocal is exact, and fits one
        // multiplier.
        const int shift = 15 + static_cast<int>(std::bit_width(static_cast<unsigned>(divisor.min - 1)));
        return cast(type,
                    (u32(a) * make_const(UInt(32), ((std::int64_t{1} << shift) / divisor.min) + 1)) >> shift);
    }
    const auto sign = [&](const Expr &e) {
        return ranges(e) >= 0 ? make_zero(type) : select(e < 0, make_const(type, -1), make_zero(type));
    };
    const Expr dividend = as_unsigned(a ^ sign(a));
    const Expr divisor = as_unsigned(b ^ sign(b)) - as_unsigned(sign(b));
    const Expr quotient = type.bits() == 32 ? divide_32(dividend, divisor) : divide_64(dividend, divisor);
    return select(b == 0, make_zero(type), (cast(type, quotient) ^ sign(a) ^ sign(b)) - sign(b));
}

Expr count_bits(const Expr &e) {
    const Type type = e.type();
    if (type.bits() == 64) {
        return cast(type, popcount(high_word(e)) + popcount(low_word(e)));
    }
    Expr counts = instruction(UInt(32), Op::cntb, {u32(as_unsigned(e))});
    counts += counts >> 16;
    return cast(type, (counts + (counts >> 8)) & 0xFF);
}

Expr leading_zeros(const Expr &e) {
    const Type type = e.type();
    const auto of_word = [](const Expr &word) { return instruction(UInt(32), Op::clz, {word}); };
    if (type.bits() == 64) {
        return cast(type, select(high_word(e) == 0, 32 + of_word(low_word(e)), of_word(high_word(e))));
    }
    return cast(type, of_word(u32(as_unsigned(e))) - (32 - type.bits()));
}

Expr legalise_call(const Call &call, Ranges &ranges) {
    const Type type = call.type;
    const Exprs &args = call.args;
    if (Call::as_intrinsic(&call, {Call::shift_left, Call::shift_right}) != nullptr) {
        return legalise_shift(call, ranges);
    }
    const bool of_bytes = !args.empty() && args[0].type() == UInt(8);
    if (call.is_intrinsic(Call::abs)) {
        return cast(type, select(args[0] < 0, make_zero(args[0].type()) - args[0], args[0]));
    }
    if (call.is_intrinsic(Call::absd)) {
        return of_bytes ? instruction(type, Op::absdb, args)
                        : as_unsigned(max(args[0], args[1])) - as_unsigned(min(args[0], args[1]));
    }
    if (call.is_intrinsic(Call::rounding_halving_add) && of_bytes) {
        return instruction(type, Op::avgb, args);
    }
    if (call.is_intrinsic(Call::popcount)) {
        return count_bits(args[0]);
    }
    if (call.is_intrinsic(Call::count_leading_zeros)) {
        return leading_zeros(args[0]);
    }
    if (call.is_intrinsic(Call::count_trailing_zeros)) {
        const Expr bits = as_unsigned(args[0]);
        return cast(type, popcount(~bits & (bits - 1)));
    }
    if (call.is_intrinsic(Call::div_round_to_zero)) {
        const Expr quotient = cast(type, abs(args[0]) / abs(args[1]));
        return select((args[0] < 0) != (args[1] < 0), make_zero(type) - quotient, quotient);
    }
    if (call.is_intrinsic(Call::mod_round_to_zero)) {
        return args[0] - (div_round_to_zero(args[0], args[1]) * args[1]);
    }
    return lower_intrinsic(&call);
}

/// The same operation in 32 bits, if all of its values fit.
template <typename Node>
Expr narrowed(const Expr &e, Ranges &ranges) {
    const auto *node = e.as<Node>();
    if (node == nullptr || node->a.type().bits() != 64 || !ranges.fits(node->a, Int(32)) ||
        !ranges.fits(node->b, Int(32)) || !ranges.fits(e, Int(32))) {
        return {};
    }
    // What wraps in 64 bits unsigned has a range that does not fit.
    return cast(e.type(), Node::make(cast<int>(node->a), cast<int>(node->b)));
}

Expr legalise_comparison(const Expr &e) {
    if (const auto *node = e.as<LE>()) {
        return !GT::make(node->a, node->b);
    }
    if (const auto *node = e.as<EQ>(); node != nullptr && node->a.type().is_bool()) {
        return select(node->a, node->b, !node->b);
    }
    if (const auto *node = e.as<EQ>(); node != nullptr && node->a.type().bits() == 64) {
        return high_word(node->a) == high_word(node->b) && low_word(node->a) == low_word(node->b);
    }
    if (const auto *node = e.as<GT>(); node != nullptr && node->a.type().is_bool()) {
        return node->a && !node->b;
    }
    if (const auto *node = e.as<GT>(); node != nullptr && node->a.type().bits() == 64) {
        const auto top = [](const Expr &value) { return cast(value.type().with_bits(32), high_word(value)); };
        return top(node->a) > top(node->b) ||
               (top(node->a) == top(node->b) && low_word(node->a) > low_word(node->b));
    }
    return {};
}

} // namespace

Expr legalise_integer(const Expr &e, Ranges &ranges) {
    const Type type = e.type();
    for (const auto narrow :
         {narrowed<Mul>, narrowed<Div>, narrowed<Mod>, narrowed<GT>, narrowed<Min>, narrowed<Max>}) {
        if (Expr simpler = narrow(e, ranges); simpler.defined()) {
            return simpler;
        }
    }
    // The least and the greatest of two values share one comparison.
    if (const auto *node = e.as<Min>()) {
        return select(GT::make(node->a, node->b), node->b, node->a);
    }
    if (const auto *node = e.as<Max>()) {
        return select(GT::make(node->a, node->b), node->a, node->b);
    }
    if (const auto *node = e.as<Div>()) {
        return divide(node->a, node->b, ranges);
    }
    if (const auto *node = e.as<Mod>()) {
        if (is_const_power_of_two_integer(node->b)) {
            return node->a & simplify(node->b - 1);
        }
        return select(node->b == 0, make_zero(type), node->a - (node->a / node->b * node->b));
    }
    if (const auto *node = e.as<Mul>(); node != nullptr && type.bits() == 8) {
        return cast(type,
                    cast<std::uint16_t>(as_unsigned(node->a)) * cast<std::uint16_t>(as_unsigned(node->b)));
    }
    if (const auto *node = e.as<Mul>(); node != nullptr && type.bits() == 64) {
        const auto bits = is_const_power_of_two_integer(node->b);
        return bits ? node->a << *bits : multiply_64(node->a, node->b);
    }
    if (const auto *node = e.as<Cast>(); node != nullptr && type.is_bool()) {
        return node->value != 0;
    }
    if (const auto *call = e.as<Call>()) {
        return legalise_call(*call, ranges);
    }
    return legalise_comparison(e);
}

} // namespace tilewright::spu
