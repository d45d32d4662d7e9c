// Fills the transparent parts of an RGBA image from ever coarser copies of it: the pull and push of Gortler
// and others (1996).
#include "resample.h"

namespace {

using namespace Halide;

class Interpolate : public Generator<Interpolate> {
public:
    GeneratorParam<int> levels{"levels", 10};
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};

    void generate() {
        const Var x("x");
        const Var y("y");
        const Var c("c");
        constexpr int alpha = 3;
        const Func image = BoundaryConditions::repeat_edge(input);
        Func weighted("weighted");
        weighted(x, y, c) = select(c < alpha, image(x, y, c), 1) * image(x, y, alpha);

        std::vector pulled{weighted};
        for (int level = 1; level < levels; ++level) {
            // Each level has its own edge, or the coarsest would need an image several times as large.
            const Func coarse = examples::halved(pulled.back(), "pull_" + std::to_string(level));
            pulled.push_back(BoundaryConditions::repeat_edge(
                coarse, {{0, ((input.width() - 1) >> level) + 1}, {0, ((input.height() - 1) >> level) + 1}}));
        }
        Func pushed = pulled.back();
        for (int level = levels - 2; level >= 0; --level) {
            const Func &own = pulled[level];
            Func filled("push_" + std::to_string(level));
            filled(x, y, c) =
                own(x, y, c) + ((1 - own(x, y, alpha)) *
                                examples::doubled(pushed, "spread_" + std::to_string(level))(x, y, c));
            pushed = filled;
        }
        output(x, y, c) = pushed(x, y, c) / max(pushed(x, y, alpha), 1e-6F);

        input.set_estimates({{0, 1536}, {0, 2560}, {0, 4}});
        output.set_estimates({{0, 1536}, {0, 2560}, {0, 3}});
    }
};

} // namespace

HALIDE_REGISTER_GENERATOR(Interpolate, interpolate)
