// A volume cut into blocks: its padded arrays, and the work lists over them.
#pragma once

#include "apps/common/array.h"
#include "apps/segment/field.h"

#include <span>
#include <vector>

namespace tilewright::segment {

/// A view and its memory, on the host or on the device. Copies share it.
struct Held {
    tw_view view{};
    std::shared_ptr<void> memory;
};

/// The same samples where the context's stages run. Only CUDA makes a copy.
Held on_target(const tw_context &context, const Held &host);
/// The same samples on the host. Only those of a device are copied.
Held on_host(const tw_context &context, const Held &held);

/// Rows of 32-bit words with no gaps, where the context's stages run. They travel as one long row.
class Table {
public:
    Table(const tw_context &context, tw_type type, int width, int height);
    Table(const tw_context &context, std::vector<std::int32_t> words, int width);

    [[nodiscard]] const tw_view *view() const { return &view_; }
    /// Waits for the stages that write it.
    [[nodiscard]] std::span<const std::int32_t> read(const tw_context &context);

private:
    std::vector<std::int32_t> words_;
    apps::Array device_;
    tw_view view_{};
};

class Grid {
public:
    Grid(const tw_context &context, const Point &sides);

    Point size, block, blocks;
    int axes;

    [[nodiscard]] int count() const { return blocks[0] * blocks[1] * blocks[2]; }
    [[nodiscard]] std::vector<int> all() const;
    /// The blocks and those that touch them, in order.
    [[nodiscard]] std::vector<int> around(std::span<const int> numbers) const;
    /// Blocks are numbered in raster order.
    [[nodiscard]] int number_of(const Point &place) const {
        return place[0] + (blocks[0] * (place[1] + (blocks[1] * place[2])));
    }
    [[nodiscard]] Point place_of(int number) const {
        return {number % blocks[0], number / blocks[0] % blocks[1], number / blocks[0] / blocks[1]};
    }

    /// Whole blocks and their halos, of zeros, on the host. Pages that nothing writes take no memory.
    [[nodiscard]] Held zeros(tw_type type) const;
    /// The volume's own voxels in such an array.
    [[nodiscard]] tw_view interior(const tw_view &padded) const;

    /// The `bounds` of every generator.
    [[nodiscard]] const tw_view *bounds() const { return &bounds_.view; }

    /// Items with origins in `bounds` and in `arrays` padded arrays, and then, unless `table_rows` is 0, in a
    /// table that has that many rows for each.
    [[nodiscard]] Table items(const tw_context &context, std::span<const int> numbers, int arrays,
                              int table_rows = 0) const;

    /// Calls row(x, y, z, length) for the block's rows that are in the volume.
    template <typename Row>
    void each_row(int number, const Row &row) const {
        const Point place = place_of(number);
        const int x = place[0] * block[0];
        for (int z = place[2] * block[2]; z < std::min((place[2] + 1) * block[2], size[2]); ++z) {
            for (int y = place[1] * block[1]; y < std::min((place[1] + 1) * block[1], size[1]); ++y) {
                row(x, y, z, std::min(block[0], size[0] - x));
            }
        }
    }

private:
    Point padding_;
    Held bounds_;
};

} // namespace tilewright::segment
