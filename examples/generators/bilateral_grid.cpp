// The bilateral filter on a coarse grid of place and intensity, after Chen, Paris and Durand (2007).
#include <Halide.h>

namespace {

using namespace Halide;

class BilateralGrid : public Generator<BilateralGrid> {
public:
    GeneratorParam<int> cell{"cell", 8}; ///< The spatial sigma, in pixels.
    Input<Buffer<float, 2>> input{"input"};
    Input<float> range_sigma{"range_sigma", 0.1F, 0.01F, 1.F};
    Output<Buffer<float, 2>> output{"output"};

    void generate() {
        const Var x("x");
        const Var y("y");
        const Var z("z");
        const int side = cell;
        const Func image = BoundaryConditions::repeat_edge(input);
        const auto depth_of = [&](const Expr &value) { return clamp(value, 0.F, 1.F) * (1 / range_sigma); };
        const auto bounded = [&](const Expr &depth) {
            return clamp(cast<int>(depth), 0, cast<int>(1 / range_sigma) + 1);
        };

        // Each cell has the sum of its pixels, and their count.
        const RDom r(-side / 2, side, -side / 2, side);
        const Expr pixel = image((x * side) + r.x, (y * side) + r.y);
        Func grid("grid");
        grid(x, y, z) = {0.F, 0.F};
        grid(x, y, bounded(depth_of(pixel) + 0.5F)) += Tuple(clamp(pixel, 0.F, 1.F), 1.F);

        Func blurred = grid;
        for (const int d : {2, 0, 1}) {
            std::vector<Expr> sums;
            for (const int value : {0, 1}) {
                const auto at = [&](int step) -> Expr {
                    std::vector<Expr> place{x, y, z};
                    place[d] += step;
                    return blurred(place)[value];
                };
                sums.push_back(at(-2) + at(2) + (4 * (at(-1) + at(1))) + (6 * at(0)));
            }
            Func next(std::string("blur_") + "xyz"[d]);
            next(x, y, z) = Tuple(sums);
            blurred = next;
        }

        const Expr depth = depth_of(input(x, y));
        const Expr layer = bounded(depth);
        const auto sliced = [&](int value) {
            const auto in_layer = [&](const Expr &k) {
                const auto in_row = [&](int dy) {
                    return lerp(blurred(x / side, (y / side) + dy, k)[value],
                                blurred((x / side) + 1, (y / side) + dy, k)[value],
                                cast<float>(x % side) / side);
                };
                return lerp(in_row(0), in_row(1), cast<float>(y % side) / side);
            };
            return lerp(in_layer(layer), in_layer(layer + 1), depth - layer);
        };
        output(x, y) = sliced(0) / sliced(1);

        input.set_estimates({{0, 1536}, {0, 2560}});
        range_sigma.set_estimate(0.1F);
        output.set_estimates({{0, 1536}, {0, 2560}});
    }
};

} // namespace

HALIDE_REGISTER_GENERATOR(BilateralGrid, bilateral_grid)
