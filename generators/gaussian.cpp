#include "generators/separable.h"
#include "generators/stages.h"
#include "runtime/irregular/taps.h"

#include <bit>

namespace tilewright {

using namespace Halide;
using namespace vars;

Image define(const Image &input, const Args<Gaussian> &args, Forks &forks) {
    const Type type = at_most_16_bits("gaussian", input);
    Expr sigma = args[&Gaussian::sigma];
    Expr given = args[&Gaussian::size];
    for (const int usual : {3, 5, 7}) {
        if (forks.when(given == usual && sigma == 0)) {
            given = usual;
            sigma = Expr(0.);
        }
    }
    const Expr from_sigma = cast<int>(round((sigma * (type == UInt(8) ? 6 : 8)) + 1));
    Expr radius = checked(select(given > 0, given, from_sigma) / 2, given > 0 || sigma > 0,
                          "gaussian: size and sigma are both 0; give one, as in gaussian(size=5)");

    radius = forks.among(radius, {1, 2, 3});

    // As in OpenCV, whole weights have as many fraction bits as the samples have bits, and only the final sum
    // is rounded.
    int bits = type.is_float() ? 0 : type.bits();
    Taps taps = Taps::make(radius, "tw_rt2_gaussian_taps", {sigma, bits},
                           [&](auto weights) { runtime::gaussian_taps(fixed_or(sigma, 0), bits, weights); });
    taps.symmetric = true;
    if (!type.is_float()) {
        bits -= drop_common_bits(taps.weights, bits);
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
