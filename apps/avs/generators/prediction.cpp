// Motion compensation of one block, whose size is the window of the work list.
#include "apps/avs/generators/parameters.h"
#include "generators/border.h"

namespace tilewright::avs {
namespace {

using namespace Halide;
using namespace Halide::ConciseCasts;
using vars::x;
using vars::y;

/// Gives the sample that many places on.
using Samples = std::function<Expr(int)>;
/// From two samples before a position to three after it.
using Taps = std::array<int, 6>;

/// The first quarter is 1 7 7 1 over the half sample before it, the whole one, the half after and the next
/// whole one, with whole samples times 8. The third quarter is its mirror image.
constexpr Taps half{0, -1, 5, 5, -1, 0}, quarter{-1, -2, 96, 42, -7, 0};

/// In 16 bits, which may wrap on the way to a sum that fits.
Expr weighted_sum(const std::function<Expr(int)> &tap, const Samples &sample) {
    Expr sum = i16(0);
    for (int i = 0; i < 6; ++i) {
        sum += sample(i - 2) * i16(tap(i));
    }
    return sum;
}

Expr half_filter(const Samples &sample) {
    return ((sample(0) + sample(1)) * half[2]) - (sample(-1) + sample(2));
}

/// 128 times a half sample reaches 40800, so it fits 16 signed bits only less this.
constexpr int bias = 1 << 14;

/// 128 times the sample at any fraction, less the bias.
Expr filter(const Expr &fraction, const Samples &sample) {
    const auto tap = [&](int i) {
        return select(fraction == 1, quarter[i], fraction == 2, 16 * half[i], quarter[5 - i]);
    };
    return weighted_sum(tap, sample) - bias;
}

/// Rounds 32 high + low, which is 1024 times a sample. Each part fits 16 bits.
Expr joined(const Expr &high, const Expr &low) {
    return (high + (low >> 5) + 16) >> 5;
}

Expr luma(const Func &reference, const Expr &fx, const Expr &fy, const std::string &name) {
    const auto wide = [&](const Expr &dx, const Expr &dy) { return i16(reference(x + dx, y + dy)); };
    const Samples in_row = [&](int i) { return wide(i, 0); };
    const auto rounded = [](const Expr &sum) { return ((sum + 64) >> 7) + (bias >> 7); };

    Func quarters(name + "_quarters");
    quarters(x, y) = filter(fx, in_row);
    const Expr half_of_quarters =
        joined(half_filter([&](int i) { return quarters(x, y + i) >> 5; }) + (bias / 4),
               half_filter([&](int i) { return quarters(x, y + i) & 31; }));

    Func halves(name + "_halves");
    halves(x, y) = half_filter(in_row);
    const Samples in_halves = [&](int i) -> Expr { return halves(x, y + i); };
    const auto tap = [&](int i, const auto &part) {
        return select(fy == 1, part(quarter[i]), part(quarter[5 - i]));
    };
    const Expr quarter_of_halves =
        joined((in_halves(0) * i16(tap(2, [](int whole) { return whole / 32; }))) +
                   (in_halves(1) * i16(tap(3, [](int whole) { return whole / 32; }))),
               weighted_sum([&](int i) { return tap(i, [](int whole) { return whole % 32; }); }, in_halves));

    const Expr centre = half_filter(in_halves);
    // The whole sample counts 64 times, so the centre's low bits cannot change the sum's rounding.
    const Expr diagonal = ((centre >> 6) + wide(i32(fx >> 1), i32(fy >> 1)) + 1) >> 1;

    return select((fx | fy) == 0, reference(x, y),                                         //
                  fy == 0, u8_sat(rounded(filter(fx, in_row))),                            //
                  fx == 0, u8_sat(rounded(filter(fy, [&](int i) { return wide(0, i); }))), //
                  (fx & fy & 1) != 0, u8_sat(diagonal),                                    //
                  fx != 2, u8_sat(half_of_quarters),                                       //
                  fy != 2, u8_sat(quarter_of_halves), u8_sat((centre + 32) >> 6));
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
        const Expr both =
            rounding_halving_add(select(uses(0), from_first(x, y), from_second(x, y)), from_second(x, y));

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
            return field(offsetof(Mode, vectors) + (2 * number) + axis) % (is_chroma ? 8 : 4);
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
        const Func repeated =
            extend(image(plane, 1), {.mode = static_cast<int>(TW_REPLICATE)}, 1, 1, "repeated");
        extended(x, y) = repeated(x - left, y - top, 0);
    }
};

/// The same for the margins beside some rows, from the first and the last column.
class Sides : public Generator<Sides> {
public:
    Input<Buffer<std::uint8_t, 2>> first{"first"}, last{"last"};
    Output<Buffer<std::uint8_t, 2>> left{"left"}, right{"right"};

    void generate() {
        left(x, y) = first(0, y);
        right(x, y) = last(0, y);
    }
};

} // namespace
} // namespace tilewright::avs

// NOLINTBEGIN(bugprone-throwing-static-initialization)
HALIDE_REGISTER_GENERATOR(tilewright::avs::Prediction, prediction)
HALIDE_REGISTER_GENERATOR(tilewright::avs::Margins, margins)
HALIDE_REGISTER_GENERATOR(tilewright::avs::Sides, sides)
// NOLINTEND(bugprone-throwing-static-initialization)
