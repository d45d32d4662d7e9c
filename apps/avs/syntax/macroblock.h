// What the parser finds out about each macroblock. Its blocks of 8x8 are numbered in rows, and then Cb and
// Cr.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace tilewright::avs {

/// The vector of a block in one direction, in quarters of a luma sample.
struct Motion {
    /// A block that has none is `unused`, and one outside the picture or the slice is `absent`.
    static constexpr int unused = -1, absent = -2;

    std::int16_t x = 0, y = 0;
    std::int32_t reference = unused; ///< 0, or in a P picture 1 for the older one.

    bool operator==(const Motion &other) const {
        return std::bit_cast<std::uint64_t>(*this) == std::bit_cast<std::uint64_t>(other);
    }
};

using Motions = std::array<Motion, 4>;

enum Direction : std::uint8_t { forward, backward };

enum LumaMode : std::int8_t { no_mode = -1, luma_vertical, luma_horizontal, luma_dc, down_left, down_right };
enum ChromaMode : std::uint8_t { chroma_dc, chroma_horizontal, chroma_vertical, chroma_plane };

struct Macroblock {
    std::array<Motions, 2> motion;
    std::array<LumaMode, 4> modes{no_mode, no_mode, no_mode, no_mode};
    ChromaMode chroma_mode = chroma_dc;
    std::uint8_t qp = 0;
    std::uint8_t coded = 0; ///< A bit for each block that has coefficients.
    bool is_intra = false;
    bool is_whole = false; ///< Its blocks all move alike.
    bool is_weighted = false;
    bool is_blank = false; ///< Intra, and lost with nothing to take its place.
};

/// For each of two references.
struct Weights {
    std::array<std::uint8_t, 2> scale;
    std::array<std::int8_t, 2> shift;
};

/// The levels of a block, in rows.
using Levels = std::array<std::int16_t, 64>;

struct Row {
    int y;
    std::span<const Macroblock> macroblocks;
    const Macroblock *above;        ///< Null in the first row of a slice.
    std::array<Weights, 2> weights; ///< For luma and for chroma.
};

} // namespace tilewright::avs
