#include "generators/sobel.h"

#include "generators/stages.h"
#include "runtime/irregular/taps.h"

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

Taps sobel_taps(const Expr &size, const Expr &order) {
    const Expr radius = select(size > 1, size / 2, size == 1 && order == 0, 0, 1);
    return Taps::make(radius, "tw_rt2_sobel_taps", {size, order}, [&](auto weights) {
        runtime::sobel_taps(static_cast<int>(fixed_or(size, 0)), static_cast<int>(fixed_or(order, 0)),
                            weights);
    });
}

} // namespace

Type sobel_type(Type samples, const Expr &size, Forks &forks) {
    if (samples.is_float()) {
        return samples;
    }
    // The positive weights add up to at most half of 2^(size - 1) squared.
    for (const int bits : {16, 32}) {
        if (bits > samples.bits() && forks.when(size <= ((bits - samples.bits()) / 2) + 1)) {
            return Int(bits);
        }
    }
    return Float(32);
}

SeparableFilter sobel_filter(Type sums, const Expr &dx, const Expr &dy, const Expr &size) {
    return {sobel_taps(size, dx), sobel_taps(size, dy), sums, sums};
}

Image define(const Image &input, const Args<Sobel> &args, Forks &forks) {
    Expr dx = args[&Sobel::dx];
    Expr dy = args[&Sobel::dy];
    Expr size = args[&Sobel::size];
    for (const auto &[usual_size, usual_dx] : {std::pair{3, 1}, {3, 0}, {5, 1}, {5, 0}}) {
        if (forks.when(size == usual_size && dx == usual_dx && dy == 1 - usual_dx)) {
            size = usual_size;
            dx = usual_dx;
            dy = 1 - usual_dx;
        }
    }
    size = checked(size, dx + dy > 0, "sobel: dx and dy are both 0; give one, as in sobel(dx=1, dy=0)");
    size = checked(size, size != -1 || dx + dy == 1,
                   "sobel: dx is {} and dy is {}, but Scharr's kernel (size -1) is a first derivative",
                   {dx, dy});
    size = checked(size, max(dx, dy) < max(size, 3),
                   "sobel: a derivative of order {} needs a size above it, not {}", {max(dx, dy), size});
    const SeparableFilter filter = sobel_filter(sobel_type(input.type(), size, forks), dx, dy, size);
    const Func extended =
        extend(input, Border::of(args), filter.along_x.radius, filter.along_y.radius, "sobel_border");
    return input.with(separable(extended, filter, "sobel"));
}

} // namespace tilewright
