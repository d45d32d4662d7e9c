#pragma once

#include "apps/avs/generators/parameters.h"
#include "apps/common/array.h"

#include <vector>

namespace tilewright::avs {

struct Point {
    std::int32_t x, y;

    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
};

/// Where the planes of a picture, or of a band of its macroblock rows, lie in one image: luma, and Cb and Cr
/// side by side below it. So one work list serves all three. Each has a margin, for vectors that point
/// outside and for the loop filter's cells, whose rows start at aligned addresses.
class Atlas {
public:
    static constexpr int strip = 8 * Edges::cells;

    Atlas(int columns, int rows) : columns_(columns), rows_(rows) {}
    bool operator==(const Atlas &) const = default;

    [[nodiscard]] int columns() const { return columns_; }
    [[nodiscard]] int rows() const { return rows_; }

    /// Of a macroblock.
    static constexpr int side(int plane) { return plane == 0 ? 16 : 8; }
    static constexpr int margin(int plane) { return plane == 0 ? 24 : 8; }
    /// The margin on the left and on the right is a whole vector.
    static constexpr int beside = 32;
    /// How many rows of cells make up the plane's width.
    [[nodiscard]] int strips(int plane) const { return (columns_ * side(plane) / strip) + 1; }

    /// The first sample of a macroblock.
    [[nodiscard]] Point at(int plane, int column = 0, int row = 0) const {
        return {gap + 4 + (plane == 2 ? chroma_slot() : 0) + (column * side(plane)),
                (plane == 0 ? 0 : luma_height()) + margin(plane) + (row * side(plane))};
    }
    /// The same for one of its six blocks.
    [[nodiscard]] Point of_block(int block, int column, int row) const {
        return block < 4 ? at(0, column, row) + Point{block % 2 * 8, block / 2 * 8}
                         : at(block - 3, column, row);
    }

    [[nodiscard]] apps::Array allocate(const tw_context &context, tw_type type) const {
        return {context, type, ((2 * chroma_slot()) + gap + strip - 1) / strip * strip | strip,
                luma_height() + (8 * rows_) + (2 * margin(1))};
    }

private:
    static constexpr int gap = 64;

    [[nodiscard]] int chroma_slot() const { return gap + (strips(1) * strip); }
    [[nodiscard]] int luma_height() const { return (16 * rows_) + (2 * margin(0)); }

    int columns_, rows_;
};

/// Each element as a row of samples of `type`.
template <typename T>
tw_view view_of(const T *elements, std::size_t count, tw_type type) {
    return tw_image(elements, type, sizeof(T) / tw_type_size(type), static_cast<int>(count), 1);
}

template <typename T>
tw_view view_of(const std::vector<T> &elements, tw_type type) {
    return view_of(elements.data(), elements.size(), type);
}

template <typename T>
T *sample_at(const tw_view &view, Point point) {
    return apps::row_of<T>(view, point.y) + point.x;
}

} // namespace tilewright::avs
