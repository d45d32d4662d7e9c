// Canny's detector, with OpenCV's rules for directions and ties. The stencil part ends in two bit planes, the
// irregular stage grows one within the other, and a last stage turns bits into bytes.
#include "generators/error.h"
#include "generators/irregular.h"
#include "generators/sobel.h"
#include "generators/stages.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

constexpr int word_bits = 32;

/// Which two neighbours lie along the gradient.
enum Sector : std::uint8_t { horizontal, vertical, falling, rising };

struct Gradient {
    Expr dx, dy, magnitude;

    explicit Gradient(const Tuple &values) : dx(values[0]), dy(values[1]), magnitude(values[2]) {}
};

/// dx, dy and magnitude of each channel. With `l2` the magnitude is the square of the length.
Func gradients(const Image &input, const Expr &aperture, const Expr &l2) {
    const Type type = input.type();
    const Type narrow = type.is_float() ? Float(32) : Int(2 * type.bits());
    const Func extended =
        extend(input, {.mode = static_cast<int>(TW_REPLICATE)}, aperture / 2, aperture / 2, "canny_border");
    const auto derivative = [&](int dx, int dy, const std::string &name) {
        const Expr sum = separable(extended, sobel_filter(type, dx, dy, aperture), name)(x, y, c);
        // OpenCV divides the widest kernel by 16 to keep it within 16 bits.
        return type.is_float() ? cast(narrow, sum) * choose(aperture == 7, 1.F / 16, 1.F)
                               : cast(narrow, shift_rounding_to_even(sum, choose(aperture == 7, 4, 0)));
    };
    const Expr dx = derivative(1, 0, "canny_dx");
    const Expr dy = derivative(0, 1, "canny_dy");
    const Type wide = type.is_float() || fixed(l2) == 0 ? narrow : narrow.widen();
    const auto square = [&](const Expr &value) { return cast(wide, value) * cast(wide, value); };
    Func gradient("canny_gradient");
    gradient(x, y, c) = {dx, dy, choose(l2 != 0, square(dx) + square(dy), cast(wide, abs(dx) + abs(dy)))};
    return gradient;
}

/// The gradient of the first channel that has the largest.
Gradient steepest(const Func &gradient, const Expr &channels) {
    const auto steeper = [&](const Tuple &best, const Expr &channel) {
        const Tuple other = gradient(x, y, channel);
        return select(Gradient(other).magnitude > Gradient(best).magnitude, other, best);
    };
    Tuple best = gradient(x, y, 0);
    if (const double count = fixed_or(channels, 5); count <= 4) {
        for (int channel = 1; channel < count; ++channel) {
            best = steeper(best, channel);
        }
        return Gradient(best);
    }
    Func running("canny_steepest");
    running(x, y) = best;
    running(x, y) = steeper(running(x, y), RDom(0, channels));
    return Gradient(running(x, y));
}

Expr sector_of(const Gradient &gradient, Type type) {
    // OpenCV compares with tan(22.5) = 13573 / 2^15 and tan(67.5) = tan(22.5) + 2. Neither product is ever a
    // whole number, so their floors decide.
    const Type narrow = gradient.dx.type();
    const Expr across = abs(gradient.dx);
    const Expr down = cast(narrow, abs(gradient.dy));
    const Expr tangent =
        narrow.is_float()
            ? across * (13573.F / 32768)
            : cast(narrow, mul_shift_right(across, cast(across.type(), 13573 << (narrow.bits() - 15)), narrow.bits()));
    const Expr opposed = narrow.is_float() ? (gradient.dx < 0) != (gradient.dy < 0) : (gradient.dx ^ gradient.dy) < 0;
    const auto code = [&](Sector sector) { return cast(type, static_cast<int>(sector)); };
    return select(down <= tangent, code(horizontal), down - (2 * cast(narrow, across)) > tangent, code(vertical),
                  opposed, code(rising), code(falling));
}

/// Floats from 0 up are in the same order as their bits, so suppression can work on integers alone.
Expr as_ordinal(const Expr &magnitude) {
    return magnitude.type().is_float() ? reinterpret<std::int32_t>(magnitude) : magnitude;
}

/// What a pixel's magnitude must exceed to be a peak. It may equal the neighbour to its right or below it.
Expr rival(const Func &field, const Expr &column) {
    const auto at = [&](int dx, int dy) -> Expr { return field(column + dx, y + dy, 0)[0]; };
    const Expr sector = field(column, y, 0)[1];
    return select(sector == static_cast<int>(horizontal), max(at(-1, 0), at(1, 0) - 1),
                  sector == static_cast<int>(vertical), max(at(0, -1), at(0, 1) - 1),
                  sector == static_cast<int>(falling), max(at(-1, -1), at(1, 1)), max(at(1, -1), at(-1, 1)));
}

} // namespace

Image define(const Image &input, const Args<Canny> &args) {
    if (!input.type().is_float() && input.type().bits() > 16) {
        throw UsageError(
            fmt::format("canny: the input is {}; cast it to u8, u16, i16 or f32", name_of(input.type())));
    }
    const Expr aperture = args[&Canny::aperture];
    const Expr l2 = args[&Canny::l2];
    const Gradient gradient = steepest(gradients(input, aperture, l2), input.channels);
    const Expr ordinal = as_ordinal(gradient.magnitude);
    Func polar("canny_polar");
    polar(x, y, c) = {ordinal, sector_of(gradient, ordinal.type())};
    const Func field = extend(input.with(polar), {.mode = static_cast<int>(TW_CONSTANT)}, 1, 1, "canny_field");

    const auto level = [&](const Expr &threshold) {
        // A peak's magnitude is above 0 in any case.
        const Expr scaled = max(threshold, 0) / choose(aperture == 7, Expr(16.), Expr(1.));
        const Expr real = choose(l2 != 0, scaled * scaled, scaled);
        const Type type = gradient.magnitude.type();
        return as_ordinal(saturate(type, type.is_float() ? real : floor(real)));
    };
    const Expr low = level(min(args[&Canny::low], args[&Canny::high]));
    const Expr high = level(max(args[&Canny::low], args[&Canny::high]));

    // A row's last word is computed flush with the image's edge and then shifted into place.
    const Expr start = max(min(x * word_bits, input.width - word_bits), 0);
    const RDom bit(0, word_bits);
    const Expr magnitude = field(start + bit, y, 0)[0];
    const Expr peak = magnitude > rival(field, start + bit);
    Func words("canny_peaks");
    words(x, y) = {cast<std::uint32_t>(0), cast<std::uint32_t>(0)};
    const auto with_bit = [&](int index, const Expr &set) {
        return words(x, y)[index] | (cast<std::uint32_t>(set) << cast<std::uint32_t>(bit));
    };
    words(x, y) = {with_bit(0, peak && magnitude > high), with_bit(1, peak && magnitude > low)};
    Func planes("canny_planes");
    const Expr overlap = cast<std::uint32_t>((x * word_bits) - start);
    planes(x, y) = {words(x, y)[0] >> overlap, words(x, y)[1] >> overlap};

    const Expr count = (input.width + word_bits - 1) / word_bits;
    const Func edges = irregular("canny_hysteresis", "tw_rt1_hysteresis", {{planes, {count, input.height}}}, {}, UInt(8),
                                 {count * (word_bits / 8), input.height});
    const Expr mask = cast<std::uint8_t>(1) << cast<std::uint8_t>(x % 8);
    return input.with_one_channel("canny", select((edges(x / 8, y) & mask) != 0, cast<std::uint8_t>(255), 0));
}

} // namespace tilewright
