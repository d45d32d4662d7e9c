// Dequantisation and the inverse transform of one block of 8x8.
#include "generators/image.h"

namespace tilewright::avs {
namespace {

using namespace Halide;
using namespace Halide::ConciseCasts;
using vars::x;
using vars::y;

/// The first half of each basis function. Even ones go on as their mirror image, and odd ones as its
/// negative.
constexpr std::array<std::array<int, 4>, 8> basis{{{8, 8, 8, 8},
                                                   {10, 9, 6, 2},
                                                   {10, 4, -4, -10},
                                                   {9, -2, -10, -6},
                                                   {8, -8, -8, 8},
                                                   {6, -10, 2, 9},
                                                   {4, -10, 10, -4},
                                                   {2, -6, 9, -10}}};

/// What the even or the odd frequencies give at `place`, which is from 0 to 3.
Expr part(int parity, const Expr &place, const std::function<Expr(int)> &coefficient) {
    Expr sum = 0;
    for (int k = parity; k < 8; k += 2) {
        sum += widening_mul(coefficient(k),
                            i16(mux(place, {basis[k][0], basis[k][1], basis[k][2], basis[k][3]})));
    }
    return sum;
}

Expr folded(const Expr &place) {
    return min(place, 7 - place);
}

Expr joined(const Expr &even, const Expr &odd, const Expr &place, int shift) {
    return i16_sat(even + (odd * select(place < 4, 1, -1)) + (1 << (shift - 1))) >> shift;
}

class Transform : public Generator<Transform> {
public:
    Input<Buffer<std::int16_t, 2>> levels{"levels"}; ///< A block is one row.
    Input<Buffer<std::int32_t, 2>> step{"step"};     ///< A factor and a shift.
    Output<Buffer<std::int16_t, 2>> residual{"residual"};

    void generate() {
        const Expr shift = u32(step(1, 0)) & 15;
        Func coefficients("coefficients");
        coefficients(x, y) =
            i16(((levels((8 * y) + x, 0) * step(0, 0)) + ((Expr(1) << shift) >> 1)) >> shift);

        // The reference decoder saturates the even part of a row too. Valid streams never need that.
        const auto in_row = [&](int k) { return coefficients(k, y); };
        Func row_parts("row_parts");
        row_parts(x, y) = Tuple(clamp(part(0, x, in_row), -32768, 32767), part(1, x, in_row));
        Func rows("rows");
        rows(x, y) = joined(row_parts(folded(x), y)[0], row_parts(folded(x), y)[1], x, 3);

        const auto in_column = [&](int k) { return rows(x, k); };
        Func column_parts("column_parts");
        column_parts(x, y) = Tuple(part(0, y, in_column), part(1, y, in_column));
        residual(x, y) = joined(column_parts(x, folded(y))[0], column_parts(x, folded(y))[1], y, 7);
    }
};

} // namespace
} // namespace tilewright::avs

HALIDE_REGISTER_GENERATOR(tilewright::avs::Transform,
                          transform) // NOLINT(bugprone-throwing-static-initialization)
