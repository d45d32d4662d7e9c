// Canny's hysteresis over an image that is in tiles, of which one at a time need be in memory.
//
// Each tile settles on its own, and tells which weak pixels on its rim are edges already and which belong
// together. A union-find over those alone then tells each tile where edges come in from the others.
#pragma once

#include "runtime/abi.h"

#include <cstdint>
#include <span>
#include <vector>

namespace tilewright {

/// A weak pixel on the rim of a tile, in the whole image's coordinates.
struct Contact {
    std::int32_t x, y;
    std::int32_t group; ///< 0 for an edge. The others are numbered from 1 within their tile.
};
using Contacts = std::vector<Contact>;

/// The planes are packed rectangles of a pass's two outputs. `strong` becomes the edges as far as the tile
/// knows.
Contacts settle_tile(const tw_view &strong, const tw_view &weak, int threads);

/// For each tile, a pixel of each group that turns out to be an edge.
std::vector<Contacts> join_tiles(std::span<const Contacts> tiles);

/// Makes a settled `strong` the edges.
void finish_tile(const tw_view &strong, const tw_view &weak, std::span<const Contact> seeds);

} // namespace tilewright
