// What the host tells the generators about each item of their lists. Each struct is a row of an image of
// bytes.
#pragma once

#include "apps/avs/syntax/macroblock.h"

namespace tilewright::avs {

/// How a block is predicted.
struct alignas(4) Mode {
    std::array<std::uint8_t, 4> vectors; ///< The low bits of x and y, for each reference.
    std::uint8_t references;             ///< A bit for each.
    std::uint8_t coded;                  ///< A bit for each block of 8x8 that has a residual.
    std::uint8_t is_weighted;
    Weights weights;
};

/// The loop filter works on cells of 8x8, each centred on a crossing of block edges. No line of the filter
/// leaves its cell, so cells are independent. Within one, the four arms of the cross take turns in an order
/// that follows from the order of the macroblocks: the left arm's turn depends on where the cell lies.
enum Turn : std::uint8_t {
    left_at_side,   ///< The cell is on a macroblock's left side.
    upper,          ///< A vertical edge, as is `lower`.
    left_at_corner, ///< It is on a macroblock's corner.
    lower,
    left_within, ///< It is halfway across a macroblock.
    right,
    turn_count
};

/// The limits for a row of cells.
struct Edges {
    static constexpr int cells = 16;
    /// In place of a clip, for the filter of intra edges.
    static constexpr std::uint8_t strong = 255;

    struct alignas(4) Limit {
        /// An alpha of 0 leaves the arm alone.
        std::uint8_t alpha, beta, clip, unused;
    };

    std::array<std::array<Limit, cells>, turn_count> limits;
    std::uint8_t turns; ///< A bit for each that has an arm to filter.
    std::uint8_t is_chroma;
};

} // namespace tilewright::avs
