#include "generators/border.h"

#include "generators/values.h"

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

Expr inside(const Expr &at, const Expr &size) {
    return at >= 0 && at < size;
}

/// The coordinate within the image that stands for `at`.
Expr fold(const Expr &at, const Expr &size, const Expr &mode, const Expr &reach) {
    const Expr last = size - 1;
    const auto by_mode = [&](const Expr &reflect101, const Expr &reflect, const Expr &wrap,
                             const Expr &nearest) {
        return select(mode == static_cast<int>(TW_REFLECT101), reflect101,
                      mode == static_cast<int>(TW_REFLECT), reflect, mode == static_cast<int>(TW_WRAP), wrap,
                      nearest);
    };
    const Expr nearest = clamp(at, 0, last);

    // The result's bounds rise with `at`, which keeps a tile's window tight and lets rows slide.
    const Expr mirror_low = max(0, min(at, last - reach));
    const Expr mirror_high = min(last, max(at, reach));
    const Expr low = by_mode(mirror_low, mirror_low, min(nearest, last * clamp(size - at, 0, 1)), nearest);
    const Expr high = by_mode(mirror_high, mirror_high, max(nearest, last * clamp(-at, 0, 1)), nearest);

    const auto mirror = [&](int repeats_edge) {
        const Expr period = max((2 * last) + (2 * repeats_edge), 1);
        const Expr once = select(at < 0, -at, period - at) - repeats_edge;
        const Expr turn = period - repeats_edge;
        // One reflection is enough unless the kernel is wider than the image, and needs no division.
        return select(inside(once, size), likely(once),
                      (turn - cast<int>(abs((2 * (at % period)) - turn))) / 2);
    };
    const Expr outside = clamp(by_mode(likely(mirror(0)), mirror(1), at % size, nearest), low, high);
    return unsafe_promise_clamped(select(inside(at, size), likely(at), outside), low, high);
}

} // namespace

Func extend(const Image &image, const Border &border, const Expr &reach_x, const Expr &reach_y,
            const std::string &name) {
    const auto unmoved = [](const Expr &reach) { return fixed(reach) == 0; };
    const Expr column = unmoved(reach_x) ? x : fold(x, image.width, border.mode, reach_x);
    const Expr row = unmoved(reach_y) ? y : fold(y, image.height, border.mode, reach_y);
    const Expr constant = border.mode == static_cast<int>(TW_CONSTANT);

    std::vector<Expr> values;
    for (int i = 0; i < image.func.outputs(); ++i) {
        Expr value = Internal::Call::make(image.func.function(), {column, row, c}, i);
        if (fixed(constant) != 0) {
            const Expr fill = saturate(value.type(), border.value);
            for (const auto &[at, size, reach] :
                 {std::tuple{y, image.height, reach_y}, {x, image.width, reach_x}}) {
                value = unmoved(reach)
                            ? value
                            : select(inside(at, size), likely(value), select(constant, fill, value));
            }
        }
        values.push_back(value);
    }
    Func extended(name);
    extended(x, y, c) = Tuple(values);
    return extended;
}

} // namespace tilewright
