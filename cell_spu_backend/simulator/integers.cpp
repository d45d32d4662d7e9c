// Integer instructions that work lane by lane.
#include "cell_spu_backend/simulator/semantics.h"

#include <initializer_list>

namespace tilewright::spu::simulator {
namespace {

constexpr auto add = [](auto a, auto b) { return a + b; };
constexpr auto subtract_from = [](auto a, auto b) { return b - a; };
constexpr auto equal = [](auto a, auto b) { return a == b; };
constexpr auto greater = [](auto a, auto b) { return a > b; };

/// The products of the low halves of words.
U32 signed_product(U32 a, U32 b) {
    return as<U32>(_mm_madd_epi16(as<__m128i>(a & 0xffff), as<__m128i>(b)));
}

U32 unsigned_product(U32 a, U32 b) {
    const auto high = as<U32>(_mm_mulhi_epu16(as<__m128i>(a), as<__m128i>(b)));
    return (high << 16) | (as<U32>(as<U16>(a) * as<U16>(b)) & 0xffff);
}

U32 carry(U32 a, U32 b, U32 in) {
    return ((a & b) | ((a | b) & ~(a + b + in))) >> 31;
}

U32 byte_sums(U32 a) {
    const U32 pairs = (a & 0x00ff00ff) + ((a >> 8) & 0x00ff00ff);
    return (pairs & 0xffff) + (pairs >> 16);
}

U8 count_ones(U8 a) {
    const U8 twos = a - ((a >> 1) & 0x55);
    const U8 fours = (twos & 0x33) + ((twos >> 2) & 0x33);
    return (fours + (fours >> 4)) & 15;
}

U32 count_leading_zeros(U32 a) {
    for (int i = 0; i < 4; ++i) {
        a[i] = std::countl_zero(+a[i]);
    }
    return a;
}

Function arithmetic(Op op) {
    switch (op) {
    case Op::il:
    case Op::ilh:
    case Op::ila:
        return over<U32>([](U32, U32 b) { return b; });
    case Op::ilhu:
        return over<U32>([](U32, U32 b) { return b << 16; });
    case Op::iohl:
        return over<U32>([](U32, U32 b, U32 t) { return t | (b & 0xffff); });
    case Op::a:
    case Op::ai:
        return over<U32>(add);
    case Op::ah:
    case Op::ahi:
        return over<U16>(add);
    case Op::sf:
    case Op::sfi:
        return over<U32>(subtract_from);
    case Op::sfh:
    case Op::sfhi:
        return over<U16>(subtract_from);
    case Op::addx:
        return over<U32>([](U32 a, U32 b, U32 t) { return a + b + (t & 1); });
    case Op::sfx:
        return over<U32>([](U32 a, U32 b, U32 t) { return ~a + b + (t & 1); });
    case Op::cg:
        return over<U32>([](U32 a, U32 b) { return carry(a, b, U32{}); });
    case Op::cgx:
        return over<U32>([](U32 a, U32 b, U32 t) { return carry(a, b, t & 1); });
    case Op::bg:
        return over<U32>([](U32 a, U32 b) { return carry(~a, b, U32{} + 1); });
    case Op::bgx:
        return over<U32>([](U32 a, U32 b, U32 t) { return carry(~a, b, t & 1); });
    case Op::clz:
        return over<U32>([](U32 a) { return count_leading_zeros(a); });
    case Op::cntb:
        return over<U8>([](U8 a) { return count_ones(a); });
    case Op::xsbh:
        return over<U16>([](U16 a) { return as<I16>(a << 8) >> 8; });
    case Op::xshw:
        return over<U32>([](U32 a) { return as<I32>(a << 16) >> 16; });
    case Op::xswd:
        return over<I32>([](I32 a) { return I32{a[0], a[0] >> 31, a[2], a[2] >> 31}; });
    case Op::avgb:
        return over<U8>([](U8 a, U8 b) { return (a | b) - ((a ^ b) >> 1); });
    case Op::absdb:
        return over<U8>([](U8 a, U8 b) { return a > b ? a - b : b - a; });
    case Op::sumb:
        return over<U32>([](U32 a, U32 b) { return (byte_sums(b) << 16) | byte_sums(a); });
    default:
        return nullptr;
    }
}

Function product(Op op) {
    switch (op) {
    case Op::mpy:
    case Op::mpyi:
    case Op::mpya: // An operand that an instruction lacks is zero.
        return over<U32>([](U32 a, U32 b, U32 c) { return signed_product(a, b) + c; });
    case Op::mpyu:
    case Op::mpyui:
        return over<U32>([](U32 a, U32 b) { return unsigned_product(a, b); });
    case Op::mpyh:
        return over<U32>([](U32 a, U32 b) { return signed_product(a >> 16, b) << 16; });
    case Op::mpys:
        return over<U32>([](U32 a, U32 b) { return as<I32>(signed_product(a, b)) >> 16; });
    case Op::mpyhh:
    case Op::mpyhha:
        return over<U32>([](U32 a, U32 b, U32 t) { return signed_product(a >> 16, b >> 16) + t; });
    case Op::mpyhhu:
    case Op::mpyhhau:
        return over<U32>([](U32 a, U32 b, U32 t) { return unsigned_product(a >> 16, b >> 16) + t; });
    default:
        return nullptr;
    }
}

Function logic(Op op) {
    switch (op) {
    case Op::and_:
    case Op::andbi:
    case Op::andhi:
    case Op::andi:
        return over<U32>([](U32 a, U32 b) { return a & b; });
    case Op::or_:
    case Op::orbi:
    case Op::orhi:
    case Op::ori:
        return over<U32>([](U32 a, U32 b) { return a | b; });
    case Op::xor_:
    case Op::xorbi:
    case Op::xorhi:
    case Op::xori:
        return over<U32>([](U32 a, U32 b) { return a ^ b; });
    case Op::andc:
        return over<U32>([](U32 a, U32 b) { return a & ~b; });
    case Op::orc:
        return over<U32>([](U32 a, U32 b) { return a | ~b; });
    case Op::nand:
        return over<U32>([](U32 a, U32 b) { return ~(a & b); });
    case Op::nor:
        return over<U32>([](U32 a, U32 b) { return ~(a | b); });
    case Op::eqv:
        return over<U32>([](U32 a, U32 b) { return ~(a ^ b); });
    case Op::selb:
        return over<U32>([](U32 a, U32 b, U32 c) { return (a & ~c) | (b & c); });
    default:
        return nullptr;
    }
}

/// A halt gives its condition.
Function comparison(Op op) {
    switch (op) {
    case Op::ceqb:
    case Op::ceqbi:
        return over<U8>(equal);
    case Op::ceqh:
    case Op::ceqhi:
        return over<U16>(equal);
    case Op::ceq:
    case Op::ceqi:
    case Op::heq:
    case Op::heqi:
        return over<U32>(equal);
    case Op::cgtb:
    case Op::cgtbi:
        return over<I8>(greater);
    case Op::cgth:
    case Op::cgthi:
        return over<I16>(greater);
    case Op::cgt:
    case Op::cgti:
    case Op::hgt:
    case Op::hgti:
        return over<I32>(greater);
    case Op::clgtb:
    case Op::clgtbi:
        return over<U8>(greater);
    case Op::clgth:
    case Op::clgthi:
        return over<U16>(greater);
    case Op::clgt:
    case Op::clgti:
    case Op::hlgt:
    case Op::hlgti:
        return over<U32>(greater);
    default:
        return nullptr;
    }
}

// A shift's count is taken modulo twice the lane's width. Three steps keep each below the width.
constexpr auto shift_left = [](auto a, auto count) {
    const auto half = (count >> 1) & (8 * sizeof a[0] - 1);
    return a << half << half << (count & 1);
};
constexpr auto shift_right = [](auto a, auto negated) {
    const auto half = (-negated >> 1) & (8 * sizeof a[0] - 1);
    return a >> half >> half >> (negated & 1);
};
constexpr auto rotate = [](auto a, auto count) {
    return (a << (count & (8 * sizeof a[0] - 1))) | (a >> (-count & (8 * sizeof a[0] - 1)));
};

/// An immediate count is the same in all lanes, which the host does far quicker.
template <typename Lanes, typename Counts, typename Shift>
Function shift_by(Op op, Shift /*unused*/) {
    if (info(op).operands.has('i')) {
        return over<Lanes>([](Lanes a, Lanes b) { return Shift{}(a, as<U32>(b)[0]); });
    }
    return over<Lanes>([](Lanes a, Lanes b) { return Shift{}(a, as<Counts>(b)); });
}

Function shift(Op op) {
    switch (op) {
    case Op::shlh:
    case Op::shlhi:
        return shift_by<U16, U16>(op, shift_left);
    case Op::shl:
    case Op::shli:
        return shift_by<U32, U32>(op, shift_left);
    case Op::roth:
    case Op::rothi:
        return shift_by<U16, U16>(op, rotate);
    case Op::rot:
    case Op::roti:
        return shift_by<U32, U32>(op, rotate);
    case Op::rothm:
    case Op::rothmi:
        return shift_by<U16, U16>(op, shift_right);
    case Op::rotm:
    case Op::rotmi:
        return shift_by<U32, U32>(op, shift_right);
    case Op::rotmah:
    case Op::rotmahi:
        return shift_by<I16, U16>(op, shift_right);
    case Op::rotma:
    case Op::rotmai:
        return shift_by<I32, U32>(op, shift_right);
    default:
        return nullptr;
    }
}

} // namespace

Function integer_function(Op op) {
    for (const auto family : {arithmetic, product, logic, comparison, shift}) {
        if (const Function function = family(op)) {
            return function;
        }
    }
    return nullptr;
}

} // namespace tilewright::spu::simulator
