#include "runtime/irregular/element.h"

#include "runtime/hooks.h"
#include "runtime/ops/declaration.h"

#include <algorithm>
#include <cmath>

namespace tilewright::runtime {
namespace {

/// A row of a shape is one run around the anchor's column.
struct Row {
    std::int16_t left, right;
};

Row row_of(int size, int shape, int y) {
    const int anchor = size / 2;
    const int dy = y - anchor;
    int reach = anchor;
    if (shape == TW_CROSS && dy != 0) {
        reach = 0;
    } else if (shape == TW_ELLIPSE && anchor > 0) {
        reach = static_cast<int>(
            std::lrint(anchor * std::sqrt(((anchor * anchor) - (dy * dy)) * (1.0 / (anchor * anchor)))));
    }
    return {static_cast<std::int16_t>(reach), static_cast<std::int16_t>(std::min(reach, size - 1 - anchor))};
}

} // namespace

int element_taps(int size, int shape, int iterations, int length, int *offsets) {
    // Bounds may ask before the parameters have been checked.
    if (size < 1 || iterations < 1 || std::int64_t{size - 1} * iterations >= largest_window) {
        return 0;
    }
    // Each repetition adds every row of the shape to every row so far. Going up from the last keeps it in
    // place.
    auto *once = static_cast<Row *>(__builtin_alloca(sizeof(Row) * size));
    auto *rows = static_cast<Row *>(__builtin_alloca(sizeof(Row) * (((size - 1) * iterations) + 1)));
    for (int y = 0; y < size; ++y) {
        rows[y] = once[y] = row_of(size, shape, y);
    }
    int height = size;
    for (int i = 1; i < iterations; ++i, height += size - 1) {
        for (int y = height + size - 2; y >= 0; --y) {
            Row widest{0, 0};
            for (int j = std::max(0, y - height + 1); j <= std::min(y, size - 1); ++j) {
                widest.left = std::max<std::int16_t>(widest.left, rows[y - j].left + once[j].left);
                widest.right = std::max<std::int16_t>(widest.right, rows[y - j].right + once[j].right);
            }
            rows[y] = widest;
        }
    }

    int count = 0;
    for (int y = 0; y < height; ++y) {
        const auto [left, right] = rows[y];
        for (int x = -left; x <= right && (left + right + 1 >= element_run) == (length > 1);
             x += length, ++count) {
            if (offsets != nullptr) {
                *offsets++ = std::min(x, right + 1 - length);
                *offsets++ = y - (size / 2 * iterations);
            }
        }
    }
    return count;
}

int tw_rt2_element_tap_count(int size, int shape, int iterations, int length) {
    return element_taps(size, shape, iterations, length, nullptr);
}

int tw_rt2_element_taps(Call * /*call*/, int size, int shape, int iterations, int length,
                        const Buffer *offsets) {
    element_taps(size, shape, iterations, length, offsets->row<int>(0));
    return TW_OK;
}

} // namespace tilewright::runtime
