// Unsharp masking of the luminance, which keeps each pixel's hue.
#include <Halide.h>

namespace {

using namespace Halide;

class Unsharp : public Generator<Unsharp> {
public:
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};

    void generate() {
        const Var x("x");
        const Var y("y");
        const Var c("c");
        const Func colour = BoundaryConditions::repeat_edge(input);
        Func luminance("luminance");
        luminance(x, y) =
            (0.299F * colour(x, y, 0)) + (0.587F * colour(x, y, 1)) + (0.114F * colour(x, y, 2));

        // A Gaussian of sigma 1.5.
        const auto blur = [](const std::function<Expr(int)> &at) {
            return (0.2707F * at(0)) + (0.2167F * (at(-1) + at(1))) + (0.1113F * (at(-2) + at(2))) +
                   (0.0366F * (at(-3) + at(3)));
        };
        Func columns("columns");
        columns(x, y) = blur([&](int dy) { return luminance(x, y + dy); });
        Func soft("soft");
        soft(x, y) = blur([&](int dx) { return columns(x + dx, y); });

        Func gain("gain");
        gain(x, y) = ((2 * luminance(x, y)) - soft(x, y)) / max(luminance(x, y), 1e-3F);
        output(x, y, c) = gain(x, y) * input(x, y, c);

        input.set_estimates({{0, 1536}, {0, 2560}, {0, 3}});
        output.set_estimates({{0, 1536}, {0, 2560}, {0, 3}});
    }
};

} // namespace

HALIDE_REGISTER_GENERATOR(Unsharp, unsharp)
