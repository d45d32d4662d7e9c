// Random parameters for each operator, from the usual to the ends of what it takes.
#pragma once

#include "compiler/formats.h"
#include "runtime/ops/all.h"
#include "tests/support/random.h"

#include <algorithm>
#include <cmath>

namespace tilewright::test {

/// How far the samples of Random::image spread.
inline double span_of(tw_type type) {
    return type == TW_F32 ? 255 : reference::highest(type) - reference::lowest(type);
}

template <typename Op>
void draw_border(Op &op, Random &random, tw_type type) {
    op.border = static_cast<tw_border>(random.between(TW_REFLECT101, TW_CONSTANT));
    op.border_value = random.pick({0.0, std::round(random.real(-0.2, 1.2) * span_of(type))});
}

inline void draw(Gray &op, Random &random, Format /*format*/) {
    op.bgr = random.chance(0.5);
}

inline void draw(PyrDown & /*op*/, Random & /*random*/, Format /*format*/) {}
inline void draw(PyrUp & /*op*/, Random & /*random*/, Format /*format*/) {}

inline void draw(Gaussian &op, Random &random, Format format) {
    op.size = random.pick({0, 1, 3, 3, 5, 5, 7, 9, 11, 15, 33});
    op.sigma = op.size == 0 || random.chance(0.4) ? random.pick({0.1, 1.0, 2.0, random.real(0.3, 7)}) : 0;
    draw_border(op, random, format.type);
}

inline void draw(Sobel &op, Random &random, Format format) {
    op.size = random.pick({-1, 1, 3, 3, 5, 7});
    while (op.dx + op.dy == 0 || (op.size == -1 && op.dx + op.dy > 1)) {
        op.dx = random.between(0, std::max(op.size - 1, 2));
        op.dy = random.between(0, 2);
    }
    draw_border(op, random, format.type);
}

inline void draw(Canny &op, Random &random, Format format) {
    op.aperture = random.pick({3, 3, 5, 7});
    op.l2 = random.chance(0.5);
    const double gain = span_of(format.type) * std::pow(3.5, op.aperture - 3);
    op.low = random.pick({0.0, -5.0, random.real(0, 1) * gain, random.real(0, 1) * gain});
    op.high = random.pick({1e9, random.real(0, 3) * gain, random.real(0, 3) * gain, std::round(gain)});
}

inline void draw(Threshold &op, Random &random, Format format) {
    const tw_type type = format.type;
    op.value =
        random.pick({-1.0, 0.0, 1e6, random.real(0, 1) * span_of(type), std::round(span_of(type) / 3)});
    op.max = random.pick({255.0, 0.5, 1e6, -7.0, random.real(0, 1) * span_of(type)});
}

inline void draw(Box &op, Random &random, Format format) {
    op.size = random.pick({3, 5, random.between(1, 8), random.between(1, 18), random.between(17, 45),
                           random.between(180, 260)});
    draw_border(op, random, format.type);
}

inline void draw(Convolve &op, Random &random, Format format) {
    const int side = random.pick({3, 5, 0, 0});
    reference::Image kernel(TW_F32, side != 0 ? side : random.between(1, 24),
                            side != 0 ? side : random.between(1, 20), 1);
    const double unit = random.pick({0.0, 1.0, 1.0 / 16, 1.0 / 256});
    const double most = random.pick({2.0, 8.0}) / static_cast<double>(kernel.samples.size());
    for (double &weight : kernel.samples) {
        weight = unit != 0 ? random.between(-2, 4) * unit : random.real(-most / 2, most);
    }
    op.kernel = random.keep(kernel);
    draw_border(op, random, format.type);
}

inline void draw(Median &op, Random &random, Format /*format*/) {
    op.size = random.pick({1, 3, 3, 5, 5, 7, 9, 11, 15, 17, 21});
}

template <Morph Kind>
void draw(Morphology<Kind> &op, Random &random, Format /*format*/) {
    op.size = random.pick({3, 3, 5, random.between(1, 8), random.between(1, 21)});
    op.shape = random.pick({TW_RECT, TW_RECT, TW_CROSS, TW_ELLIPSE});
    op.iterations = op.size < 9 ? random.pick({1, 1, 2, 3}) : 1;
}

inline void draw(Harris &op, Random &random, Format /*format*/) {
    op.block = random.pick({2, 3, 5, random.between(1, 12)});
    op.aperture = random.pick({3, 3, 3, -1, 1, 5, 7, 11});
    op.k = random.real(0, 0.2);
    op.border = static_cast<tw_border>(random.between(TW_REFLECT101, TW_CONSTANT));
}

inline void draw(MatchTemplate &op, Random &random, Format format) {
    const int largest = random.pick({6, 24});
    op.pattern = random.keep(
        random.image(format.type, random.between(1, largest), random.between(1, largest), format.channels));
    op.method = static_cast<tw_method>(random.between(TW_SQDIFF, TW_CCOEFF_NORMED));
}

template <Operator Op>
Op drawn_op(Random &random, Format format) {
    Op op;
    draw(op, random, format);
    if constexpr (std::is_same_v<Op, Canny>) {
        // Squares of these gradients no longer fit an f32 exactly.
        op.l2 = op.l2 && (format.type != TW_F32 || op.aperture == 3);
    }
    return op;
}

/// An image that the operator takes.
template <Operator Op>
reference::Image drawn_input(Random &random, const Op &op, Format format, bool smallest) {
    int width = smallest ? 1 : random.side(300);
    int height = smallest ? 1 : random.side(50);
    if constexpr (std::is_same_v<Op, MatchTemplate>) {
        width += op.pattern.width - 1;
        height += op.pattern.height - 1;
    }
    reference::Image input = random.image(format.type, width, height, format.channels);
    for (double &sample : input.samples) {
        // On whole numbers, Canny's float arithmetic is exact.
        sample = std::is_same_v<Op, Canny> ? std::round(sample) : sample;
    }
    if (std::is_same_v<Op, Median> && input.is_float()) {
        const double missing = random.pick({0.0, 0.002, 0.3, 0.98});
        std::ranges::for_each(input.samples, [&](double &sample) {
            sample = random.chance(missing) ? NAN : reference::nearest(TW_F32, sample - 100);
        });
    }
    return input;
}

} // namespace tilewright::test
