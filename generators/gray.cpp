#include "generators/stages.h"

namespace tilewright {

using namespace Halide;
using namespace vars;

Image define(const Image &input, const Args<Gray> &args, Forks &forks) {
    constexpr std::array real_weights{0.299, 0.587, 0.114};
    constexpr std::array whole_weights{9798, 19235, 3735};
    constexpr int fraction_bits = 15;

    const Type type = input.type();
    const Type wide = type.is_float() ? type : Int(type.bits() <= 16 ? 32 : 64);
    const Expr bgr = fixed_or(input.channels, 0) >= 3 ? forks.among(args[&Gray::bgr], {0}) : args[&Gray::bgr];
    Expr luma;
    for (int i = 0; i < 3; ++i) {
        const auto weight = [&](int colour) {
            return Internal::make_const(wide, type.is_float() ? real_weights[colour] : whole_weights[colour]);
        };
        const Expr term =
            cast(wide, input(x, y, min(i, input.channels - 1))) * choose(bgr != 0, weight(2 - i), weight(i));
        luma = i == 0 ? term : luma + term;
    }
    if (!type.is_float()) {
        luma = cast(type, shift_rounding_up(luma, fraction_bits));
    }
    const Expr is_gray = input.channels < 3;
    return input.with_one_channel("gray", choose(is_gray, input(x, y, 0), luma));
}

} // namespace tilewright
