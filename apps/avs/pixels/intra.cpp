#include "apps/avs/pixels/intra.h"

#include "apps/avs/tuned.h"

#include <algorithm>
#include <cstring>

namespace tilewright::avs {
namespace {

/// A row of a block, in GCC's vectors, which every instruction set has.
using Words = std::int16_t __attribute__((vector_size(16)));
using Samples = std::uint8_t __attribute__((vector_size(8)));

template <typename Vector>
Vector load(const void *from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
}

Words all(int value) {
    return Words{} + static_cast<std::int16_t>(value);
}

/// Eight lanes of the two, from lane `First` on.
template <int First>
Words lanes_from(Words a, Words b) {
    return __builtin_shufflevector(a, Words{}, First, First + 1, First + 2, First + 3, First + 4, First + 5,
                                   First + 6, First + 7) |
           __builtin_shufflevector(Words{}, b, First, First + 1, First + 2, First + 3, First + 4, First + 5,
                                   First + 6, First + 7);
}

Words smoothed(Words before, Words middle, Words after) {
    return (lanes_from<7>(before, middle) + middle + middle + lanes_from<1>(middle, after) + 2) >> 2;
}

/// The samples along one side of a block: the corner, those beside the block, and the next eight.
struct Border {
    Words corner, near, far;

    [[nodiscard]] Words smooth_near() const { return smoothed(corner, near, far); }
    [[nodiscard]] Words smooth_far() const { return smoothed(near, far, all(far[7])); }
};

struct Block {
    std::uint8_t *samples;
    std::ptrdiff_t stride;
    const std::int16_t *residual; ///< Null if it has none.
    std::ptrdiff_t residual_stride;
    bool has_left, has_above, has_below_left, has_above_right;

    [[nodiscard]] Words row_above(int x) const {
        return __builtin_convertvector(load<Samples>(samples - stride + x), Words);
    }
    [[nodiscard]] Words column_left(int y) const {
        const auto at = [&](int i) { return std::int16_t{samples[((y + i) * stride) - 1]}; };
        return Words{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
    }
    [[nodiscard]] Words corner(Words near) const {
        return all(has_left && has_above ? samples[-stride - 1] : near[0]);
    }
    [[nodiscard]] Border above() const {
        const Words near = row_above(0);
        return {corner(near), near, has_above_right ? row_above(8) : all(near[7])};
    }
    [[nodiscard]] Border left() const {
        const Words near = column_left(0);
        return {corner(near), near, has_below_left ? column_left(8) : all(near[7])};
    }

    /// `row` is given each y as a constant.
    template <typename Row>
    void fill(const Row &row) const {
        const auto put = [&](int y, Words values) {
            values += residual != nullptr ? load<Words>(residual + (y * residual_stride)) : Words{};
            values = values < 0 ? Words{} : values;
            const auto bytes = __builtin_convertvector(values > 255 ? all(255) : values, Samples);
            std::memcpy(samples + (y * stride), &bytes, sizeof bytes);
        };
        [&]<int... Y>(std::integer_sequence<int, Y...>) {
            (put(Y, row(std::integral_constant<int, Y>{})), ...);
        }(std::make_integer_sequence<int, 8>{});
    }
};

void predict_dc(const Block &block) {
    const Words above = block.has_above ? block.above().smooth_near() : all(128);
    if (!block.has_left) {
        block.fill([&](int) { return above; });
        return;
    }
    const Words left = block.left().smooth_near();
    block.fill([&](int y) { return block.has_above ? (above + left[y]) >> 1 : all(left[y]); });
}

void predict_down_left(const Block &block) {
    const Border above = block.above();
    const Border left = block.left();
    const Words near = (above.smooth_near() + left.smooth_near()) >> 1;
    const Words far = (above.smooth_far() + left.smooth_far()) >> 1;
    block.fill([&](auto y) { return lanes_from<y + 1>(near, far); });
}

void predict_down_right(const Block &block) {
    const Border above = block.above();
    const Border left = block.left();
    const Words corner = all((above.near[0] + (2 * above.corner[0]) + left.near[0] + 2) >> 2);
    const Words top = lanes_from<7>(corner, above.smooth_near());
    const Words side = __builtin_shufflevector(left.smooth_near(), Words{}, 7, 6, 5, 4, 3, 2, 1, 0);
    block.fill([&](auto y) { return lanes_from<8 - y>(side, top); });
}

void predict_plane(const Block &block) {
    const auto slope = [](const Border &side) {
        const Words near = side.near;
        const int sum = near[4] - near[2] + (2 * (near[5] - near[1])) + (3 * (near[6] - near[0])) +
                        (4 * (near[7] - side.corner[0]));
        return static_cast<std::int16_t>(((17 * sum) + 16) >> 5);
    };
    const Border above = block.above();
    const Border left = block.left();
    const Words middle_row =
        all((16 * (above.near[7] + left.near[7])) + 16) + (Words{-3, -2, -1, 0, 1, 2, 3, 4} * slope(above));
    const int down = slope(left);
    block.fill([&](int y) {
        Words values = (middle_row + all((y - 3) * down)) >> 5;
        values = values < 0 ? Words{} : values;
        return values > 255 ? all(255) : values;
    });
}

void predict(const Block &block, LumaMode mode) {
    if (mode == luma_vertical) {
        block.fill([above = block.row_above(0)](int) { return above; });
    } else if (mode == luma_horizontal) {
        block.fill([left = block.column_left(0)](int y) { return all(left[y]); });
    } else if (mode == down_left) {
        predict_down_left(block);
    } else if (mode == down_right) {
        predict_down_right(block);
    } else {
        predict_dc(block);
    }
}

void reconstruct_all(std::span<const IntraMacroblock> macroblocks, const Atlas &atlas,
                     const tw_view &residual, const tw_view &samples) {
    for (const IntraMacroblock &macroblock : macroblocks) {
        const auto block_of = [&](int number, bool left, bool above, bool below_left, bool above_right) {
            const Point at = atlas.of_block(number, macroblock.column, macroblock.row);
            const bool is_coded = (macroblock.coded >> number & 1) != 0;
            return Block{sample_at<std::uint8_t>(samples, at),
                         samples.row_stride,
                         is_coded ? sample_at<std::int16_t>(residual, at) : nullptr,
                         residual.row_stride / 2,
                         left,
                         above,
                         below_left,
                         above_right};
        };
        const bool left = macroblock.has_left;
        const bool above = macroblock.has_above;
        predict(block_of(0, left, above, left, above), macroblock.modes[0]);
        predict(block_of(1, true, above, false, macroblock.has_above_right), macroblock.modes[1]);
        predict(block_of(2, left, true, false, true), macroblock.modes[2]);
        predict(block_of(3, true, true, false, false), macroblock.modes[3]);
        for (const int number : {4, 5}) {
            constexpr std::array like_luma{luma_dc, luma_horizontal, luma_vertical};
            const Block block = block_of(number, left, above, false, macroblock.has_above_right);
            if (macroblock.chroma_mode == chroma_plane) {
                predict_plane(block);
            } else {
                predict(block, like_luma[macroblock.chroma_mode]);
            }
        }
    }
}

} // namespace

void reconstruct_intra(std::span<const IntraMacroblock> macroblocks, const Atlas &atlas,
                       const tw_view &residual, const tw_view &samples) {
    run_tuned([&] { reconstruct_all(macroblocks, atlas, residual, samples); });
}

} // namespace tilewright::avs
