// Floating-point instructions. Single precision truncates, has no denormals, infinities or NaNs, takes
// exponent 255 for an ordinary one, and never gives -0. Double precision rounds to nearest.
#include "cell_spu_backend/simulator/semantics.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tilewright::spu::simulator {
namespace {

using F32 [[gnu::vector_size(16)]] = float;

constexpr std::uint32_t sign_bit = 0x80000000;
constexpr std::uint32_t largest = 0x7fffffff;
constexpr std::uint64_t rebias = std::uint64_t{1023 - 127} << 23;

constexpr std::uint32_t exponent(std::uint32_t x) {
    return (x >> 23) & 255;
}

/// Every single has an equal double.
double widen(std::uint32_t x) {
    const std::uint64_t sign = std::uint64_t{x & sign_bit} << 32;
    return exponent(x) == 0 ? 0 : as<double>(sign | (((x & largest) + rebias) << 29));
}

std::uint32_t narrow(double x) {
    const auto bits = as<std::uint64_t>(x);
    const std::uint64_t magnitude = (bits << 1) >> 30;
    if (magnitude < rebias + (1 << 23)) {
        return 0;
    }
    return ((bits >> 32) & sign_bit) | std::min<std::uint64_t>(magnitude - rebias, largest);
}

double power_of_two(int power) {
    return as<double>(static_cast<std::uint64_t>(1023 + power) << 52);
}

template <typename Lambda>
Function each_word(Lambda /*unused*/) {
    return over<U32>([](U32 a, U32 b) {
        return U32{Lambda{}(a[0], b[0]), Lambda{}(a[1], b[1]), Lambda{}(a[2], b[2]), Lambda{}(a[3], b[3])};
    });
}

/// A product of singles is exact in a double, and truncating twice is the same as truncating once.
[[gnu::noinline]] U32 multiply_add_in_any_range(U32 a, U32 b, U32 c) {
    for (int i = 0; i < 4; ++i) {
        a[i] = narrow((widen(a[i]) * widen(b[i])) + widen(c[i]));
    }
    return a;
}

/// `quick` is the host's `a * b + c`, which is right unless it met exponent 255 or overflowed.
U32 checked(F32 quick, U32 a, U32 b, U32 c) {
    const auto magnitude = as<I32>(as<U32>(quick) & largest);
    if (any(as<U32>(magnitude >= 0x7f7fffff))) {
        return multiply_add_in_any_range(a, b, c);
    }
    return as<U32>(quick) & as<U32>(magnitude != 0);
}

U32 add(U32 a, U32 b) {
    return checked(as<F32>(a) + as<F32>(b), a, as<U32>(F32{} + 1), b);
}

U32 multiply_add(U32 a, U32 b, U32 c) {
    const auto low = [](U32 x) { return _mm_cvtps_pd(as<__m128>(x)); };
    const auto high = [](U32 x) { return _mm_cvtps_pd(_mm_movehl_ps(as<__m128>(x), as<__m128>(x))); };
    const __m128 quick =
        _mm_movelh_ps(_mm_cvtpd_ps((low(a) * low(b)) + low(c)), _mm_cvtpd_ps((high(a) * high(b)) + high(c)));
    return checked(as<F32>(quick), a, b, c);
}

/// Integers in the order of the singles.
I32 rank(U32 x) {
    const auto magnitude = as<I32>(x & largest);
    const I32 flushed = magnitude & (magnitude >= 1 << 23);
    return as<I32>(x) < 0 ? -flushed : flushed;
}

// An estimate is a sign, an exponent and a line: a base of 13 bits and a step of 10, both in units of 2^-13.
// fi follows the line for the operand's low 19 bits. As in the hardware, there are 32 lines to a binade.

constexpr std::uint32_t nearest(double x) {
    return (static_cast<std::uint32_t>(2 * x) + 1) / 2;
}

/// The line nearest to `curve`, a convex function from [1, 2] to [1, 2], over the 32nd part given.
template <typename Curve>
constexpr std::uint32_t fit_line(int part, Curve curve) {
    const double start = 1 + (part / 32.0);
    const double width = 1 / 32.0;
    const std::uint32_t step = nearest(2 * 8192 * (curve(start) - curve(start + width)));
    const double middle = (curve(start) + (2 * curve(start + (width / 2))) + curve(start + width)) / 4;
    const double base = (8192 * (middle - 1)) + (step * (part % 2 == 0 ? 0.25 : 0.75));
    return (nearest(base) << 10) | step;
}

constexpr double square_root(double x) {
    double root = x;
    for (int i = 0; i < 8; ++i) {
        root = (root + (x / root)) / 2;
    }
    return root;
}

/// For reciprocals; then for reciprocal square roots, with even and with odd exponents.
constexpr auto lines = [] {
    std::array<std::uint32_t, 96> table{};
    for (int part = 0; part < 32; ++part) {
        table[part] = fit_line(part, [](double x) { return 2 / x; });
        table[32 + part] = fit_line(part, [](double x) { return 2 / square_root(2 * x); });
        table[64 + part] = fit_line(part, [](double x) { return 2 / square_root(x); });
    }
    return table;
}();

constexpr auto estimate_reciprocal = [](std::uint32_t x, std::uint32_t) {
    const std::uint32_t scale = exponent(x) == 0 ? 255 : 253 - std::min(exponent(x), 253U);
    return (x & sign_bit) | (scale << 23) | lines[(x >> 18) & 31];
};

constexpr auto estimate_reciprocal_root = [](std::uint32_t x, std::uint32_t) {
    const std::uint32_t scale = exponent(x) == 0 ? 255 : 190 - ((exponent(x) + 1) / 2);
    return (scale << 23) | lines[32 + ((x >> 18) & 63)];
};

constexpr auto interpolate = [](std::uint32_t x, std::uint32_t line) {
    const double step = widen(line & 0xff800000) * (line & 1023) / 8192;
    return narrow(widen(line & ~1023U) - (step * (x & 0x7ffff) / (1 << 19)));
};

template <typename Integer>
constexpr auto to_single = [](std::uint32_t x, std::uint32_t scale) {
    return narrow(static_cast<Integer>(x) * power_of_two(-static_cast<int>(scale)));
};

template <typename Integer>
constexpr auto to_integer = [](std::uint32_t x, std::uint32_t scale) {
    using Limits = std::numeric_limits<Integer>;
    const double scaled = widen(x) * power_of_two(static_cast<int>(scale));
    return static_cast<std::uint32_t>(
        static_cast<Integer>(std::clamp<double>(scaled, Limits::min(), Limits::max())));
};

/// The first Cell takes denormal operands for zero, and has one NaN.
double double_operand(std::uint64_t bits) {
    return as<double>(((bits >> 52) & 0x7ff) == 0 ? bits & (std::uint64_t{1} << 63) : bits);
}

std::uint64_t double_result(double x) {
    return std::isnan(x) ? 0x7ff8000000000000 : as<std::uint64_t>(x);
}

/// Runs a lambda over the bits of each doubleword, rounding to nearest.
template <typename Lambda>
Function each_doubleword(Lambda /*unused*/) {
    return over<U64>([](U64 a, U64 b, U64 t) {
        const FloatMode mode(FloatMode::ieee);
        asm volatile("" : "+x"(a), "+x"(b), "+x"(t)); // These keep the arithmetic within the mode.
        U64 result{Lambda{}(a[0], b[0], t[0]), Lambda{}(a[1], b[1], t[1])};
        asm volatile("" : "+x"(result));
        return result;
    });
}

template <typename Lambda>
Function each_double(Lambda /*unused*/) {
    return each_doubleword([](std::uint64_t a, std::uint64_t b, std::uint64_t t) {
        return double_result(Lambda{}(double_operand(a), double_operand(b), double_operand(t)));
    });
}

constexpr auto extend_single = [](std::uint64_t a, std::uint64_t, std::uint64_t) {
    const auto single = static_cast<std::uint32_t>(a >> 32);
    return double_result(as<float>(exponent(single) == 0 ? single & sign_bit : single));
};

constexpr auto round_double = [](std::uint64_t a, std::uint64_t, std::uint64_t) {
    const auto single = static_cast<float>(double_operand(a));
    return std::uint64_t{std::isnan(single) ? 0x7fc00000 : as<std::uint32_t>(single)} << 32;
};

} // namespace

Function float_function(Op op) {
    switch (op) {
    case Op::fa:
        return over<U32>([](U32 a, U32 b) { return add(a, b); });
    case Op::fs:
        return over<U32>([](U32 a, U32 b) { return add(a, b ^ sign_bit); });
    case Op::fm:
        return over<U32>([](U32 a, U32 b) { return checked(as<F32>(a) * as<F32>(b), a, b, U32{}); });
    case Op::fma:
        return multiply_add;
    case Op::fms:
        return over<U32>([](U32 a, U32 b, U32 c) { return multiply_add(a, b, c ^ sign_bit); });
    case Op::fnms:
        return over<U32>([](U32 a, U32 b, U32 c) { return multiply_add(a ^ sign_bit, b, c); });
    case Op::fceq:
        return over<U32>([](U32 a, U32 b) { return rank(a) == rank(b); });
    case Op::fcmeq:
        return over<U32>([](U32 a, U32 b) { return rank(a & largest) == rank(b & largest); });
    case Op::fcgt:
        return over<U32>([](U32 a, U32 b) { return rank(a) > rank(b); });
    case Op::fcmgt:
        return over<U32>([](U32 a, U32 b) { return rank(a & largest) > rank(b & largest); });
    case Op::frest:
        return each_word(estimate_reciprocal);
    case Op::frsqest:
        return each_word(estimate_reciprocal_root);
    case Op::fi:
        return each_word(interpolate);
    case Op::csflt:
        return each_word(to_single<std::int32_t>);
    case Op::cuflt:
        return each_word(to_single<std::uint32_t>);
    case Op::cflts:
        return each_word(to_integer<std::int32_t>);
    case Op::cfltu:
        return each_word(to_integer<std::uint32_t>);
    case Op::dfa:
        return each_double([](double a, double b, double) { return a + b; });
    case Op::dfs:
        return each_double([](double a, double b, double) { return a - b; });
    case Op::dfm:
        return each_double([](double a, double b, double) { return a * b; });
    case Op::dfma:
        return each_double([](double a, double b, double t) { return std::fma(a, b, t); });
    case Op::dfms:
        return each_double([](double a, double b, double t) { return std::fma(a, b, -t); });
    case Op::dfnma:
        return each_double([](double a, double b, double t) { return -std::fma(a, b, t); });
    case Op::dfnms:
        return each_double([](double a, double b, double t) { return -std::fma(a, b, -t); });
    case Op::fesd:
        return each_doubleword(extend_single);
    case Op::frds:
        return each_doubleword(round_double);
    default:
        return nullptr;
    }
}

} // namespace tilewright::spu::simulator
