#include "generators/sobel.h"

#include "generators/stages.h"
#include "runtime/irregular/taps.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

Taps sobel_taps(const Expr &size, const Expr &order) {
    const Expr radius = select(size > 1, size / 2, size == 1 && order == 0, 0, 1);
    return Taps::make(radius, "tw_rt1_sobel_taps", {size, order}, [&](auto weights) {
        runtime::sobel_taps(static_cast<int>(fixed_or(size, 0)), static_cast<int>(fixed_or(order, 0)),
                            weights);
    });
}

Range filtered(Range samples, const std::vector<double> &weights) {
    Range sums{0, 0};
    for (const double weight : weights) {
        sums.min += weight * (weight < 0 ? samples.max : samples.min);
        sums.max += weight * (weight < 0 ? samples.min : samples.max);
    }
    return sums;
}

} // namespace

SeparableFilter sobel_filter(Type type, const Expr &dx, const Expr &dy, const Expr &size) {
    const bool open = !fixed(dx) || !fixed(dy) || !fixed(size);
    Type sum = type.is_float() ? type : Float(32);
    Expr safe_size = size;
    if (open && !type.is_float() && type.bits() <= 16) {
        // The weights along each axis add up to at most 2^(size - 1) in magnitude.
        const int largest = ((31 - type.bits()) / 4 * 2) + 1;
        safe_size =
            checked(size, size <= largest,
                    fmt::format("sobel: size is {{}}, but with open parameters the result is i32, which "
                                "holds sizes up to {}; fix size, dx and dy in the pipeline",
                                largest),
                    {size});
        sum = Int(32);
    }
    SeparableFilter filter{sobel_taps(safe_size, dx), sobel_taps(safe_size, dy), sum, sum};
    if (!open && !type.is_float()) {
        const Range rows = filtered(Range::of(type), filter.along_x.weights);
        const auto whole = narrowest_integer(filtered(rows, filter.along_y.weights), 16, true);
        if (whole && whole->bits() <= 32) {
            filter.row_type = filter.type = *whole;
        }
    }
    return filter;
}

Image define(const Image &input, const Args<Sobel> &args) {
    const Expr dx = args[&Sobel::dx];
    const Expr dy = args[&Sobel::dy];
    Expr size = args[&Sobel::size];
    size = checked(size, dx + dy > 0, "sobel: dx and dy are both 0; give one, as in sobel(dx=1, dy=0)");
    size = checked(size, size != -1 || dx + dy == 1,
                   "sobel: dx is {} and dy is {}, but Scharr's kernel (size -1) is a first derivative",
                   {dx, dy});
    size = checked(size, max(dx, dy) < max(size, 3),
                   "sobel: a derivative of order {} needs a size above it, not {}", {max(dx, dy), size});
    const SeparableFilter filter = sobel_filter(input.type(), dx, dy, size);
    const Func extended =
        extend(input, Border::of(args), filter.along_x.radius, filter.along_y.radius, "sobel_border");
    return input.with(separable(extended, filter, "sobel"));
}

} // namespace tilewright
