#include "apps/stereo/tiling.h"

#include "generators/error.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilewright::stereo {
namespace {

/// The largest part and its margins, when `length` is cut into `count` parts.
int longest(int length, int count, int margin) {
    return std::min(length, pieces(length, count) + (std::min(count - 1, 2) * margin));
}

} // namespace

Margins margins_for(Range disparities, int vertical) {
    constexpr int reach = 64;
    return {.columns = reach + std::max(-disparities.least, disparities.most), .rows = reach + vertical};
}

std::vector<Tile> cut_into_tiles(int width, int height, Margins margins, std::int64_t memory,
                                 int bytes_a_pixel) {
    constexpr int least_part = 128;
    // Larger canvases would pass the runtime's limits.
    constexpr int longest_side = 1 << 15;
    constexpr std::int64_t most_pixels = 1 << 27;
    // A cut across rows has to save this much work to be worth it.
    constexpr double worth = 0.8;

    const std::int64_t pixels = std::min(memory / bytes_a_pixel, most_pixels);
    const auto area = [&](int across, int down) {
        return std::int64_t{longest(width, across, margins.columns) + (2 * frame_columns)} *
               (longest(height, down, margins.rows) + (2 * frame_rows));
    };
    const int most_across = pieces(width, least_part);
    const int most_down = pieces(height, least_part);
    int across = 0;
    int down = 0;
    const auto work = [&](int columns, int rows) {
        return static_cast<double>(area(columns, rows)) * columns * rows;
    };
    for (int columns = pieces(width, longest_side), rows = most_down; columns <= most_across; ++columns) {
        while (rows > pieces(height, longest_side) && area(columns, rows - 1) <= pixels) {
            --rows;
        }
        if (area(columns, rows) <= pixels &&
            (across == 0 || work(columns, rows) < worth * work(across, down))) {
            across = columns;
            down = rows;
        }
    }
    if (across == 0) {
        throw UsageError(
            fmt::format("{} MiB of memory is too little: a tile with this range needs {} MiB more",
                        memory >> 20, (((area(most_across, most_down) * bytes_a_pixel) - memory) >> 20) + 1));
    }

    std::vector<Tile> tiles;
    const int part_width = pieces(width, across);
    const int part_height = pieces(height, down);
    for (int y = 0; y < height; y += part_height) {
        for (int x = 0; x < width; x += part_width) {
            const int left = std::max(x - margins.columns, 0);
            const int top = std::max(y - margins.rows, 0);
            tiles.push_back(
                {.part = {x, y, std::min(part_width, width - x), std::min(part_height, height - y)},
                 .whole = {left, top, std::min(x + part_width + margins.columns, width) - left,
                           std::min(y + part_height + margins.rows, height) - top}});
        }
    }
    return tiles;
}

} // namespace tilewright::stereo
