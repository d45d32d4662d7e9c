#include "generators/separable.h"
#include "generators/stages.h"

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

Expr normalised(const Expr &sum, int bits, Type type) {
    return type.is_float() ? sum * (1.F / static_cast<float>(1 << bits))
                           : cast(type, shift_rounding_up(sum, bits));
}

} // namespace

Image define(const Image &input, const Args<PyrDown> & /*args*/, Forks & /*forks*/) {
    const Type type = at_most_16_bits("pyr_down", input);
    const Type sum = type.is_float() ? type : type.widen();
    const Taps taps{.radius = 2, .weights = {1, 4, 6, 4, 1}};

    // The columns go first, where whole vectors of any number of channels line up.
    const Func tall = extend(input, {}, 0, 2, "pyr_down_border_y");
    Image halved = input.with(weighted_sum(
        taps, [&](const Expr &dy) { return tall(x, (2 * y) + dy, c); }, sum, "pyr_down_columns"));
    const Func wide = extend(halved, {}, 2, 0, "pyr_down_border_x");
    const Func sums =
        weighted_sum(taps, [&](const Expr &dx) { return wide((2 * x) + dx, y, c); }, sum, "pyr_down_rows");
    halved.width = (input.width + 1) / 2;
    halved.height = (input.height + 1) / 2;
    return halved.with("pyr_down", normalised(sums(x, y, c), 8, type));
}

Image define(const Image &input, const Args<PyrUp> & /*args*/, Forks & /*forks*/) {
    const Type type = at_most_16_bits("pyr_up", input);
    const Type sum = type.is_float() ? type : type.widen();
    // OpenCV reflects the doubled image, which reflects the first sample and repeats the last.
    const auto doubled = [&](const Expr &at, const std::function<Expr(const Expr &)> &sample) {
        const auto near = [&](int offset) { return cast(sum, sample((at / 2) + offset)); };
        return select(at % 2 == 0, near(-1) + near(1) + (near(0) * 6), (near(0) + near(1)) * 4);
    };
    const auto within = [](const Expr &at, const Expr &size) {
        return unsafe_promise_clamped(select(at >= 0 && at < size, likely(at), min(max(at, 1), size - 1)),
                                      clamp(at, 0, size - 1), min(max(at, 1), size - 1));
    };
    Image result = input;
    result.width = 2 * input.width;
    result.height = 2 * input.height;
    const Image wide = input.with("pyr_up_border_x", input(within(x, input.width), y, c));
    const Image rows = result.with(
        "pyr_up_rows", doubled(x, [&](const Expr &i) { return wide(i, within(y, input.height), c); }));
    const Expr total = doubled(y, [&](const Expr &j) { return rows(x, j, c); });
    return result.with("pyr_up", normalised(total, 6, type));
}

} // namespace tilewright
