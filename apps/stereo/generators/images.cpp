// The images that are matched: scaled onto a canvas, halved, and moved up or down.
#include "apps/stereo/generators/common.h"

namespace tilewright::stereo {
namespace {

class Prepare : public Generator<Prepare> {
public:
    Input<Buffer<void, 2>> tile{"tile"};
    Input<float> gain{"gain"};
    Input<float> middle{"middle"};
    Input<float> no_data{"no_data"};
    Output<Plane<std::int16_t>> canvas{"canvas"};

    void generate() {
        const Expr sample = f32(tile(x, y));
        const Expr is_there =
            tile.type().is_float() ? sample != no_data && is_finite(sample) : sample != no_data;
        const Expr value = select(is_there, clamp((sample - middle) * gain, -INT16_MAX, INT16_MAX), missing);
        const Func scaled = BoundaryConditions::constant_exterior(
            stage("scaled", {i16(i32(value))}), Expr(missing), {{0, tile.width()}, {0, tile.height()}});
        // The taps 1 6 1 damp the pattern that sensors leave on alternate columns, which matches at even
        // offsets.
        const auto at = [&](int dx) { return scaled(x + dx - frame_columns, y - frame_rows); };
        const Expr around = rounding_halving_add(at(-1), at(1));
        canvas(x, y) = select(is_known(min(at(-1), at(0), at(1))),
                              halving_add(at(0), rounding_halving_add(at(0), around)), at(0));
    }
};

/// With the taps 1 3 3 1, over the samples that are there.
class Halve : public Generator<Halve> {
public:
    Input<Plane<std::int16_t>> fine{"fine"};
    Input<float> gain{"gain"};
    Input<int> columns{"columns"};
    Input<int> rows{"rows"};
    Output<Plane<std::int16_t>> coarse{"coarse"};

    void generate() {
        const auto taps = [](const std::function<Expr(int)> &at) {
            return at(-1) + at(2) + ((at(0) + at(1)) * 3);
        };
        const auto sample = [&](int dy) { return fine(x + frame_columns, (2 * y) + dy + frame_rows); };
        const Func down =
            stage("down", {taps([&](int dy) { return i32(select(is_known(sample(dy)), sample(dy), 0)); }),
                           taps([&](int dy) { return i32(is_known(sample(dy))); })});
        const Expr sum = taps([&](int dx) { return down((2 * x) + dx, y)[0]; });
        const Expr weight = taps([&](int dx) { return down((2 * x) + dx, y)[1]; });
        const Func mean =
            stage("mean",
                  {known_if(weight >= 16,
                            i16(i32(clamp(gain * f32(sum) / f32(max(weight, 1)), -INT16_MAX, INT16_MAX))))});
        coarse(x, y) = BoundaryConditions::constant_exterior(mean, Expr(missing), {{0, columns}, {0, rows}})(
            x - frame_columns, y - frame_rows);
    }
};

/// The mean score of each cell.
class Agreement : public Generator<Agreement> {
public:
    Input<Plane<std::int32_t>> matches{"matches"};
    Output<Plane<float>> scores{"scores"};

    void generate() {
        const Func down =
            stage("down", {sum_of(0, cell_side - 1, [&](int v) {
                      return max(matches(x + frame_columns, (y * cell_side) + v + frame_rows) >> 16, 0);
                  })});
        scores(x, y) = f32(sum_of(0, cell_side - 1, [&](int u) { return down((x * cell_side) + u, y); }) /
                           (cell_side * cell_side));
    }
};

/// Takes each sample from as many rows further down as its cell says.
class Straighten : public Generator<Straighten> {
public:
    Input<Plane<std::int16_t>> canvas{"canvas"};
    Input<Plane<std::int16_t>> shifts{"shifts"};
    Input<int> reach{"reach"};
    Output<Plane<std::int16_t>> straight{"straight"};

    void generate() {
        const Func shift = stage("shift", {shifts(x / cell_side, y / cell_side)});
        const Func source = BoundaryConditions::repeat_edge(canvas);
        const Expr row = y + clamp(i32(shift(x, y) / shift_steps), -reach, reach);
        const Expr part = i32(shift(x, y) % shift_steps);
        const Expr above = source(x, row);
        const Expr below = source(x, row + 1);
        straight(x, y) = select(is_known(above) && is_known(below),
                                i16(above + (((i32(below) - above) * part) / shift_steps)),
                                select(part < shift_steps / 2, above, below));
    }
};

} // namespace
} // namespace tilewright::stereo

// NOLINTBEGIN(bugprone-throwing-static-initialization)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Prepare, prepare)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Halve, halve)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Agreement, agreement)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Straighten, straighten)
// NOLINTEND(bugprone-throwing-static-initialization)
