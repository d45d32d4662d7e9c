// Random parameters for each operator, from the usual to the ends of what it takes.
#pragma once

#include "runtime/ops/all.h"
#include "tests/support/random.h"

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

inline void draw(Gray & /*op*/, Random & /*random*/, tw_type /*type*/) {}

inline void draw(Gaussian &op, Random &random, tw_type type) {
    op.size = random.pick({0, 1, 3, 3, 5, 5, 7, 9, 11, 15, 33});
    op.sigma = op.size == 0 || random.chance(0.4) ? random.pick({0.1, 1.0, 2.0, random.real(0.3, 7)}) : 0;
    draw_border(op, random, type);
}

inline void draw(Sobel &op, Random &random, tw_type type) {
    op.size = random.pick({-1, 1, 3, 3, 5, 7});
    while (op.dx + op.dy == 0 || (op.size == -1 && op.dx + op.dy > 1)) {
        op.dx = random.between(0, std::max(op.size - 1, 2));
        op.dy = random.between(0, 2);
    }
    draw_border(op, random, type);
}

inline void draw(Canny &op, Random &random, tw_type type) {
    op.aperture = random.pick({3, 3, 5, 7});
    op.l2 = random.chance(0.5);
    const double gain = span_of(type) * std::pow(3.5, op.aperture - 3);
    op.low = random.pick({0.0, -5.0, random.real(0, 1) * gain, random.real(0, 1) * gain});
    op.high = random.pick({1e9, random.real(0, 3) * gain, random.real(0, 3) * gain, std::round(gain)});
}

inline void draw(Threshold &op, Random &random, tw_type type) {
    op.value =
        random.pick({-1.0, 0.0, 1e6, random.real(0, 1) * span_of(type), std::round(span_of(type) / 3)});
    op.max = random.pick({255.0, 0.5, 1e6, -7.0, random.real(0, 1) * span_of(type)});
}

template <Operator Op>
Op drawn_op(Random &random, tw_type type) {
    Op op;
    draw(op, random, type);
    return op;
}

} // namespace tilewright::test
