#include "generators/sobel.h"
#include "generators/stages.h"
#include "generators/windows.h"

namespace tilewright {

using namespace Halide;
using namespace vars;

Image define(const Image &input, const Args<Harris> &args, Forks &forks) {
    const Type type = input.type();
    const Expr aperture = forks.among(args[&Harris::aperture], {3});
    const Expr block = fixed(aperture) ? forks.among(args[&Harris::block], {2, 3, 5}) : args[&Harris::block];
    const Border border{.mode = args[&Harris::border]};

    const Expr reach = max(aperture / 2, 1);
    const Func extended = extend(input, border, reach, reach, "harris_border");
    const Type sums = sobel_type(type, aperture, forks);
    // OpenCV's scale, which takes integers to a range of 1.
    const Expr gain = cast<double>(1 << (select(aperture > 0, aperture, 4) - 1)) * cast<double>(block) *
                      Expr(type.is_float() ? 1 : Range::of(type).max);
    const auto derivative = [&](int dx, int dy, const std::string &name) {
        return cast<float>(separable(extended, sobel_filter(sums, dx, dy, aperture), name)(x, y, c)) *
               cast<float>(1 / gain);
    };
    Func gradient("harris_gradient");
    gradient(x, y, c) = {derivative(1, 0, "harris_dx"), derivative(0, 1, "harris_dy")};

    // The border applies again to the gradient, as it does to the products in OpenCV.
    const Func field = extend(input.with(gradient), border, block / 2, block / 2, "harris_field");
    const Expr dx = field(x, y, c)[0];
    const Expr dy = field(x, y, c)[1];
    Func products("harris_products");
    products(x, y, c) = {dx * dx, dx * dy, dy * dy};
    const Run run = Run::centred(block);
    const Func rows = fold_columns(products, run, Fold::sum, Float(32), Float(32), "harris_rows");
    const Tuple tensor = fold_rows(rows, run, Fold::sum, Float(32), "harris_tensor")(x, y, c);
    const Expr trace = tensor[0] + tensor[2];
    return input.with("harris", (tensor[0] * tensor[2]) - (tensor[1] * tensor[1]) -
                                    (cast<float>(args[&Harris::k]) * trace * trace));
}

} // namespace tilewright
