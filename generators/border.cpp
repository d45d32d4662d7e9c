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

    // The modes that repeat the image differ in their period, and in the place about which they turn back.
    const Expr period = by_mode(max(2 * last, 1), 2 * size, size, size);
    const Expr turn = by_mode(period, period - 1, 2 * size, 2 * size);
    const Expr near = clamp(at, -reach, last + reach);
    // Only a kernel that is wider than the image needs a division.
    const Expr within = select(reach < period, likely(near), near % period);
    const Expr phase = within + select(within < 0, period, within >= period, -period, 0);
    const Expr repeated = min(phase, turn - phase);
    const Expr outside = select(
        mode == static_cast<int>(TW_REPLICATE) || mode == static_cast<int>(TW_CONSTANT), nearest, repeated);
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
