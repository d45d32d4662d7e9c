// Canny's detector, with OpenCV's rules for directions and ties. The stencil part ends in two bit planes, the
// irregular stage grows one within the other, and a last stage turns bits into bytes.
#include "generators/irregular.h"
#include "generators/sobel.h"
#include "generators/stages.h"

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

constexpr int word_bits = 64;

struct Gradient {
    Expr dx, dy, magnitude;

    explicit Gradient(const Tuple &values) : dx(values[0]), dy(values[1]), magnitude(values[2]) {}
};

/// dx, dy and magnitude of each channel. With `l2` the magnitude is the square of the length.
Func gradients(const Image &input, const Expr &aperture, const Expr &l2) {
    const Type type = input.type();
    const Type narrow = type.is_float() ? Float(32) : Int(2 * type.bits());
    const Type sums = fixed_or(aperture, 7) < 7 || type.is_float() ? narrow : Int(32);
    const Func extended =
        extend(input, {.mode = static_cast<int>(TW_REPLICATE)}, aperture / 2, aperture / 2, "canny_border");
    const auto derivative = [&](int dx, int dy, const std::string &name) {
        const Expr sum = separable(extended, sobel_filter(sums, dx, dy, aperture), name)(x, y, c);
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

/// Floats from 0 up are in the same order as their bits, so suppression can work on integers alone.
Expr as_ordinal(const Expr &magnitude) {
    return magnitude.type().is_float() ? reinterpret<std::int32_t>(magnitude) : magnitude;
}

/// What a pixel's magnitude must exceed to be a peak: its two neighbours along the gradient, except that it
/// may equal the one to its right or below it.
Expr rival(const Func &field, const Expr &column) {
    const auto at = [&](int dx, int dy) { return Gradient(field(column + dx, y + dy, 0)).magnitude; };
    const auto [dx, dy, magnitude] = Gradient(field(column, y, 0));
    // OpenCV compares with tan(22.5) = 13573 / 2^15 and tan(67.5) = tan(22.5) + 2. Neither product is ever a
    // whole number, so their floors decide.
    const Type type = dx.type();
    const Expr across = abs(dx);
    const Expr down = cast(type, abs(dy));
    const Expr tangent =
        type.is_float() ? across * (13573.F / 32768)
                        : cast(type, mul_shift_right(across, cast(across.type(), 13573 << (type.bits() - 15)),
                                                     type.bits()));
    const Expr opposed = type.is_float() ? (dx < 0) != (dy < 0) : (dx ^ dy) < 0;
    return select(down <= tangent, max(at(-1, 0), at(1, 0) - 1), down - (2 * cast(type, across)) > tangent,
                  max(at(0, -1), at(0, 1) - 1), opposed, max(at(1, -1), at(-1, 1)),
                  max(at(-1, -1), at(1, 1)));
}

} // namespace

Image define(const Image &input, const Args<Canny> &args, Forks &forks) {
    at_most_16_bits("canny", input);
    const Expr aperture = forks.among(args[&Canny::aperture], {3});
    const Expr l2 = fixed(aperture) ? forks.among(args[&Canny::l2], {0}) : args[&Canny::l2];
    const Gradient gradient = steepest(gradients(input, aperture, l2), input.channels);
    Func chosen("canny_chosen");
    chosen(x, y, c) = {gradient.dx, gradient.dy, as_ordinal(gradient.magnitude)};
    const Func field =
        extend(input.with(chosen), {.mode = static_cast<int>(TW_CONSTANT)}, 1, 1, "canny_field");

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
    const Expr start = max(min(likely(x * word_bits), input.width - word_bits), 0);
    const RDom bit(0, word_bits);
    const Expr magnitude = Gradient(field(start + bit, y, 0)).magnitude;
    const Expr weak = magnitude > low && magnitude > rival(field, start + bit);
    Func words("canny_planes");
    words(x, y) = {cast<std::uint64_t>(0), cast<std::uint64_t>(0)};
    const auto with_bit = [&](int index, const Expr &set) {
        return words(x, y)[index] | (cast<std::uint64_t>(set) << cast<std::uint64_t>(bit));
    };
    words(x, y) = {with_bit(0, weak && magnitude > high), with_bit(1, weak)};
    const Expr overlap = cast<std::uint64_t>((x * word_bits) - start);
    words(x, y) = {words(x, y)[0] >> overlap, words(x, y)[1] >> overlap};

    const Expr count = (input.width + word_bits - 1) / word_bits;
    const Func edges = Irregular{.function = "tw_rt2_hysteresis",
                                 .sources = {Irregular::Source::whole(words, {count, input.height})},
                                 .type = UInt(8),
                                 .extents = {count * (word_bits / 8), input.height}}
                           .define("canny_hysteresis");
    const Expr mask = cast<std::uint8_t>(1) << cast<std::uint8_t>(x % 8);
    return input.with_one_channel("canny", select((edges(x / 8, y) & mask) != 0, cast<std::uint8_t>(255), 0));
}

} // namespace tilewright
