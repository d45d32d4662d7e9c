// Instructions that move bits across lanes.
#include "cell_spu_backend/simulator/semantics.h"

#include <tmmintrin.h>

namespace tilewright::spu::simulator {
namespace {

using Wide = __uint128_t;

Wide shift_left(Quad a, unsigned bits) {
    return bits < 128 ? as<Wide>(a) << bits : 0;
}

Wide shift_right(Quad a, unsigned bits) {
    return bits < 128 ? as<Wide>(a) >> bits : 0;
}

Wide rotate(Quad a, unsigned bits) {
    return (as<Wide>(a) << (bits & 127)) | (as<Wide>(a) >> (-bits & 127));
}

/// Bit `i` of a word, from the right, fills lane `i` from the right.
template <typename Lanes>
Lanes expand_bits(std::uint32_t bits) {
    Lanes lanes{};
    for (unsigned i = 0; i < 16 / sizeof lanes[0]; ++i) {
        lanes[i] = -((bits >> i) & 1);
    }
    return lanes;
}

constexpr auto gather_bits = [](auto lanes) {
    std::uint32_t bits = 0;
    for (unsigned i = 0; i < 16 / sizeof lanes[0]; ++i) {
        bits |= (lanes[i] & 1U) << i;
    }
    return from_preferred(bits);
};

/// The control with which shufb puts a scalar of `Size` bytes at the address `a + b` of a quadword.
template <unsigned Size>
Quad insertion_control(Quad a, Quad b, Quad /*unused*/) {
    U8 control{31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16};
    const unsigned at = preferred(a + b) & (16 - Size);
    const unsigned scalar = Size < 4 ? 4 - Size : 0;
    for (unsigned i = 0; i < Size; ++i) {
        control[15 - at - i] = scalar + i;
    }
    return as<Quad>(control);
}

/// What control bytes from 0x80 up give, and zero for the others.
U8 shuffle_constants(U8 control) {
    return as<U8>(control >= 0xc0) & ~(as<U8>(control >= 0xe0) & 0x7f);
}

[[gnu::target("ssse3")]] Quad shuffle_bytes_ssse3(Quad a, Quad b, Quad control) {
    const auto index = as<__m128i>(as<U8>(control) ^ 15);
    const auto from_a = as<U8>(_mm_shuffle_epi8(as<__m128i>(a), index));
    const auto from_b = as<U8>(_mm_shuffle_epi8(as<__m128i>(b), index));
    return as<Quad>(((as<U8>(control) & 16) == 0 ? from_a : from_b) | shuffle_constants(as<U8>(control)));
}

} // namespace

Quad shuffle_bytes_portably(Quad a, Quad b, Quad control) {
    const auto sources = as<std::array<std::uint8_t, 32>>(std::array{as<Wide>(b), as<Wide>(a)});
    const auto index = as<U8>(control);
    U8 chosen{};
    for (int i = 0; i < 16; ++i) {
        chosen[i] = sources[~index[i] & 31];
    }
    return as<Quad>(index < 0x80 ? chosen : shuffle_constants(index));
}

Function permute_function(Op op) {
    switch (op) {
    case Op::shufb:
        __builtin_cpu_init();
        return __builtin_cpu_supports("ssse3") ? shuffle_bytes_ssse3 : shuffle_bytes_portably;
    case Op::orx:
        return over<U32>([](U32 a) { return from_preferred(a[0] | a[1] | a[2] | a[3]); });
    case Op::fsmbi:
    case Op::fsmb:
        return over<U32>([](U32 a, U32 b) { return expand_bits<U8>(preferred(a | b)); });
    case Op::fsmh:
        return over<U32>([](U32 a) { return expand_bits<U16>(preferred(a)); });
    case Op::fsm:
        return over<U32>([](U32 a) { return expand_bits<U32>(preferred(a)); });
    case Op::gbb:
        return over<U8>(gather_bits);
    case Op::gbh:
        return over<U16>(gather_bits);
    case Op::gb:
        return over<U32>(gather_bits);
    case Op::cbd:
    case Op::cbx:
        return insertion_control<1>;
    case Op::chd:
    case Op::chx:
        return insertion_control<2>;
    case Op::cwd:
    case Op::cwx:
        return insertion_control<4>;
    case Op::cdd:
    case Op::cdx:
        return insertion_control<8>;
    case Op::shlqbi:
    case Op::shlqbii:
        return over<U32>([](U32 a, U32 b) { return shift_left(a, preferred(b) & 7); });
    case Op::shlqby:
    case Op::shlqbyi:
        return over<U32>([](U32 a, U32 b) { return shift_left(a, 8 * (preferred(b) & 31)); });
    case Op::shlqbybi:
        return over<U32>([](U32 a, U32 b) { return shift_left(a, preferred(b) & 0xf8); });
    case Op::rotqbi:
    case Op::rotqbii:
        return over<U32>([](U32 a, U32 b) { return rotate(a, preferred(b) & 7); });
    case Op::rotqby:
    case Op::rotqbyi:
        return over<U32>([](U32 a, U32 b) { return rotate(a, 8 * preferred(b)); });
    case Op::rotqbybi:
        return over<U32>([](U32 a, U32 b) { return rotate(a, preferred(b) & 0x78); });
    case Op::rotqmbi:
    case Op::rotqmbii:
        return over<U32>([](U32 a, U32 b) { return shift_right(a, -preferred(b) & 7); });
    case Op::rotqmby:
    case Op::rotqmbyi:
        return over<U32>([](U32 a, U32 b) { return shift_right(a, 8 * (-preferred(b) & 31)); });
    case Op::rotqmbybi:
        return over<U32>([](U32 a, U32 b) { return shift_right(a, 8 * (-(preferred(b) >> 3) & 31)); });
    default:
        return nullptr;
    }
}

} // namespace tilewright::spu::simulator
