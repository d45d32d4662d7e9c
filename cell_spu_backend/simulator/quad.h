// A register's 128 bits, held as one little-endian number. Lanes of every width then have the host's byte
// order, and the SPU's first lane is the host's last.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <emmintrin.h>

namespace tilewright::spu::simulator {

using U8 [[gnu::vector_size(16)]] = std::uint8_t;
using I8 [[gnu::vector_size(16)]] = std::int8_t;
using U16 [[gnu::vector_size(16)]] = std::uint16_t;
using I16 [[gnu::vector_size(16)]] = std::int16_t;
using U32 [[gnu::vector_size(16)]] = std::uint32_t;
using I32 [[gnu::vector_size(16)]] = std::int32_t;
using U64 [[gnu::vector_size(16)]] = std::uint64_t;
using Quad = U32;

template <typename To, typename From>
[[gnu::always_inline]] inline To as(From value) {
    return __builtin_bit_cast(To, value);
}

/// The leftmost word, where scalars live.
inline std::uint32_t preferred(Quad value) {
    return value[3];
}

inline Quad from_preferred(std::uint32_t word) {
    return Quad{0, 0, 0, word};
}

inline bool any(Quad value) {
    return _mm_movemask_epi8(as<__m128i>(value == 0)) != 0xffff;
}

/// Between a register and the bytes of the local store, either way.
inline Quad reversed(Quad value) {
    const __m128i words = _mm_shuffle_epi32(as<__m128i>(value), 0x1b);
    const auto halves = as<U16>(_mm_shufflehi_epi16(_mm_shufflelo_epi16(words, 0xb1), 0xb1));
    return as<Quad>((halves << 8) | (halves >> 8));
}

inline Quad read_quad(const std::uint8_t *bytes) {
    Quad value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

inline void write_quad(std::uint8_t *bytes, Quad value) {
    std::memcpy(bytes, &value, sizeof value);
}

} // namespace tilewright::spu::simulator
