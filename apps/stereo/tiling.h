// How a scene is cut into tiles that fit in memory.
#pragma once

#include "apps/stereo/runs.h"

namespace tilewright::stereo {

struct Rectangle {
    int x, y, width, height;
};

struct Tile {
    Rectangle part;  ///< What it gives results for.
    Rectangle whole; ///< The same with its margins.
};

struct Margins {
    int columns, rows;
};

/// With these, a tile's edge has no effect on its part.
Margins margins_for(Range disparities, int vertical);

/// Tiles in raster order, as wide as is efficient, since files are read fastest by rows. Each needs
/// `bytes_a_pixel` for its canvas. Throws UsageError if `memory` is too little for one.
std::vector<Tile> cut_into_tiles(int width, int height, Margins margins, std::int64_t memory,
                                 int bytes_a_pixel);

} // namespace tilewright::stereo
