#include "generators/error.h"
#include "generators/separable.h"
#include "generators/stages.h"
#include "runtime/irregular/taps.h"

#include <bit>
#include <cmath>
#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

/// Divides whole weights by the power of two that they share, so that the sums need fewer bits.
int drop_common_bits(std::vector<double> &weights) {
    unsigned all = 0;
    for (const double weight : weights) {
        all |= static_cast<unsigned>(weight);
    }
    const int common = weights.empty() ? 0 : std::countr_zero(all);
    for (double &weight : weights) {
        weight = std::ldexp(weight, -common);
    }
    return common;
}

} // namespace

Image define(const Image &input, const Args<Gaussian> &args) {
    const Type type = input.type();
    if (!type.is_float() && type.bits() > 16) {
        throw UsageError(
            fmt::format("gaussian: the input is {}; cast it to u8, u16, i16 or f32", name_of(type)));
    }
    const Expr sigma = args[&Gaussian::sigma];
    const Expr given = args[&Gaussian::size];
    const Expr from_sigma = cast<int>(round((sigma * (type == UInt(8) ? 6 : 8)) + 1));
    const Expr radius = checked(select(given > 0, given, from_sigma) / 2, given > 0 || sigma > 0,
                                "gaussian: size and sigma are both 0; give one, as in gaussian(size=5)");

    // As in OpenCV, whole weights have as many fraction bits as the samples have bits, and only the final sum
    // is rounded.
    int bits = type.is_float() ? 0 : type.bits();
    Taps taps = Taps::make(radius, "tw_rt1_gaussian_taps", {sigma, bits},
                           [&](auto weights) { runtime::gaussian_taps(fixed_or(sigma, 0), bits, weights); });
    if (!type.is_float()) {
        bits -= drop_common_bits(taps.weights);
    }
    const auto with_headroom = [&](int extra) {
        return type.is_float() ? type
                               : type.with_bits(static_cast<int>(std::bit_ceil(0U + type.bits() + extra)));
    };
    const Func extended = extend(input, Border::of(args), taps.radius, taps.radius, "gaussian_border");
    const Func sum =
        separable(extended, {taps, taps, with_headroom(bits), with_headroom(2 * bits)}, "gaussian");

    // OpenCV blurs signed samples in floats, where ties go to even.
    const Expr total = sum(x, y, c);
    const Expr result =
        type.is_int() ? shift_rounding_to_even(total, 2 * bits) : shift_rounding_up(total, 2 * bits);
    return input.with("gaussian", cast(type, result));
}

} // namespace tilewright
