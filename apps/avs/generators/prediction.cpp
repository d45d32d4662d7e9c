// Motion compensation of one block, whose size is the window of the work list.
#include "apps/avs/generators/parameters.h"
#include "generators/border.h"

namespace tilewright::avs {
namespace {

using namespace Halide;
using namespace Halide::ConciseCasts;
using vars::x;
using vars::y;

using Taps = std::array<int, 6>;

/// From two samples before a position to three after it. The quarter is 1 7 7 1 over the half sample before,
/// the whole one, the half after and the next whole one, with whole samples times 8.
constexpr Taps half{0, -1, 5, 5, -1, 0}, quarter{-1, -2, 96, 42, -7, 0};

/// In the type of the samples, which may wrap on the way to a sum that fits.
Expr filter(const Expr &fraction, const std::function<Expr(int)> &sample) {
    Expr sum;
    for (int i = 0; i < 6; ++i) {
        const Expr tap = i16(select(fraction == 1, quarter[i], fraction == 2, half[i], quarter[5 - i]));
        const Expr term = sample(i - 2) * tap;
        sum = sum.defined() ? sum + term : term;
    }
    return sum;
}

Expr half_filter(const std::function<Expr(int)> &sample) {
    return ((sample(0) + sample(1)) * half[2]) - (sample(-1) + sample(2));
}

/// A quarter sample reaches 35190, so it fits 16 signed bits only less this.
Expr bias(const Expr &fraction) {
    return i16(select(fraction == 2, 0, 1 << 14));
}

/// Of a `biased` sum in one direction.
Expr rounded(const Expr &biased, const Expr &fraction) {
    const Expr shift = u16(select(fraction == 2, 3, 7));
    return u8_sat(((biased + i16(select(fraction == 2, 4, 64))) >> shift) + (bias(fraction) >> 7));
}

Expr luma(const Func &reference, const Expr &fx, const Expr &fy, const std::string &name) {
    const auto wide = [&](const Expr &dx, const Expr &dy) { return i16(reference(x + dx, y + dy)); };
    Func across(name + "_across");
    across(x, y) = filter(fx, [&](int i) { return wide(i, 0); }) - bias(fx);
    const Expr down = filter(fy, [&](int i) { return wide(0, i); }) - bias(fy);

    Func halves(name + "_halves");
    halves(x, y) = half_filter([&](int i) { return wide(i, 0); });
    const Expr centre = half_filter([&](int i) { return halves(x, y + i); });
    // The whole sample counts 64 times, so the centre's low bits cannot change the sum's rounding.
    const Expr diagonal = ((centre >> 6) + wide(i32(fx >> 1), i32(fy >> 1)) + 1) >> 1;

    // A half in one direction and a quarter in the other.
    const Expr mixed =
        (filter(fy, [&](int i) { return i32(across(x, y + i)); }) + (i32(bias(fx)) * 8) + 512) >> 10;

    return select(fx == 0 && fy == 0, reference(x, y),                            //
                  fy == 0, rounded(across(x, y), fx),                             //
                  fx == 0, rounded(down, fy),                                     //
                  fx % 2 != fy % 2, u8_sat(i16(mixed)),                           //
                  u8_sat(select(fx == 2, (centre + 32) >> 6, diagonal)));
}

Expr chroma(const Func &reference, const Expr &fx, const Expr &fy) {
    const auto term = [&](int dx, int dy) {
        return u16(reference(x + dx, y + dy)) * u16((dx != 0 ? fx : 8 - fx) * (dy != 0 ? fy : 8 - fy));
    };
    return select(fx == 0 && fy == 0, reference(x, y),
                  u8((term(0, 0) + term(1, 0) + term(0, 1) + term(1, 1) + 32) >> 6));
}

class Prediction : public Generator<Prediction> {
public:
    GeneratorParam<bool> is_chroma{"chroma", false};
    Input<Buffer<std::uint8_t, 2>> first{"first"}, second{"second"}, mode{"mode"};
    Input<Buffer<std::int16_t, 2>> residual{"residual"};
    Output<Buffer<std::uint8_t, 2>> predicted{"predicted"};

    void generate() {
        Func from_first("from_first");
        Func from_second("from_second");
        from_first(x, y) = select(uses(0), weighted(first, 0), u8(0));
        from_second(x, y) = select(uses(1), weighted(second, 1), from_first(x, y));
        const Expr both = rounding_halving_add(select(uses(0), from_first(x, y), from_second(x, y)), from_second(x, y));

        const Expr coded = field(offsetof(Mode, coded));
        const Expr block = u8(select(x < 8, 1, 2) * select(y < 8, 1, 4));
        const Expr difference = select((coded & block) != 0, residual(x, y), i16(0));
        predicted(x, y) = select(coded == 0, both, u8_sat(i16(both) + difference));
    }

private:
    Expr field(std::size_t offset) { return mode(static_cast<int>(offset), 0); }
    Expr uses(int reference) { return (field(offsetof(Mode, references)) & (1 << reference)) != 0; }

    Expr weighted(const Func &reference, int number) {
        const auto fraction = [&](int axis) {
            return min(field(offsetof(Mode, fractions) + (2 * number) + axis), is_chroma ? 7 : 3);
        };
        const std::string name = number == 0 ? "first" : "second";
        Func moved(name + "_moved");
        moved(x, y) = is_chroma ? chroma(reference, fraction(0), fraction(1))
                                : luma(reference, fraction(0), fraction(1), name);
        const std::size_t weights = offsetof(Mode, weights) + number;
        const Expr scaled = (widening_mul(moved(x, y), field(weights + offsetof(Weights, scale))) + 16) >> 5;
        return select(field(offsetof(Mode, is_weighted)) == 0, moved(x, y),
                      u8_sat(i16(scaled) + i8(field(weights + offsetof(Weights, shift)))));
    }
};

/// The plane with its edge samples repeated, so that it starts at (left, top).
class Margins : public Generator<Margins> {
public:
    Input<Buffer<std::uint8_t, 2>> plane{"plane"};
    Input<int> left{"left"}, top{"top"};
    Output<Buffer<std::uint8_t, 2>> extended{"extended"};

    void generate() {
        const Func repeated = extend(image(plane, 1), {.mode = static_cast<int>(TW_REPLICATE)}, 1, 1, "repeated");
        extended(x, y) = repeated(x - left, y - top, 0);
    }
};

} // namespace
} // namespace tilewright::avs

// NOLINTBEGIN(bugprone-throwing-static-initialization)
HALIDE_REGISTER_GENERATOR(tilewright::avs::Prediction, prediction)
HALIDE_REGISTER_GENERATOR(tilewright::avs::Margins, margins)
// NOLINTEND(bugprone-throwing-static-initialization)
