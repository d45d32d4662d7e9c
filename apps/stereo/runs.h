// Which offsets each block tries.
#pragma once

#include "apps/stereo/canvas.h"

#include <bit>
#include <vector>

namespace tilewright::stereo {

/// Whole offsets, with both ends.
struct Range {
    int least, most;

    [[nodiscard]] Range reversed() const { return {-most, -least}; }
    /// What covers this range on an image that has been halved `times` times.
    [[nodiscard]] Range halved(int times) const { return {least >> times, -(-most >> times)}; }
    [[nodiscard]] bool is_empty() const { return most < least; }
};

/// What one image's good offsets say about each cell.
class Cells {
public:
    /// `sums` has the channels of `cell`, on the host.
    explicit Cells(Array sums) : sums_(std::move(sums)) {}

    [[nodiscard]] int columns() const { return sums_.view().width; }
    [[nodiscard]] int rows() const { return sums_.view().height; }
    [[nodiscard]] int count(int x, int y) const { return at(x, y, cell::count); }
    /// The whole offsets that cover the cell's, on an image that is `scale` times as large.
    [[nodiscard]] Range range(int x, int y, int scale) const {
        return Range{at(x, y, cell::least) * scale, at(x, y, cell::most) * scale}.halved(
            std::countr_zero(unsigned{steps}));
    }
    [[nodiscard]] bool is_matched(int x, int y) const { return count(x, y) >= cell_side * cell_side * 3 / 4; }
    /// Whether it is matched with most of its neighbours, which chance does not give.
    [[nodiscard]] bool is_sure(int x, int y) const;

private:
    [[nodiscard]] int at(int x, int y, int channel) const {
        return static_cast<int>(apps::row_of<float>(sums_.view(), y, channel)[x]);
    }

    Array sums_;
};

/// Up to `run_length` offsets to try on the block whose corner is (x, y).
struct Run {
    int x, y, first, count;
};

enum class Effort : std::uint8_t {
    /// Where the coarser level found nothing, try all that it found anywhere.
    thorough,
    usual,
    /// Where it matched every pixel, try nothing. That is enough to check the other image against.
    checking
};

/// The runs of an image's blocks, in raster order. Each block has at least one. They cover what `coarse`
/// found around it, or, without that, the whole range.
std::vector<Run> plan_runs(int columns, int rows, Range range, const Cells *coarse, Effort effort);

} // namespace tilewright::stereo
