// Edge-aware detail enhancement: the local Laplacian filter of Paris, Hasinoff and Kautz (2011), made fast as
// by Aubry and others (2014). The image is remapped around a few intensities, and each coefficient of the
// result's pyramid lies between those of the two remapped pyramids whose intensities are nearest.
#include "resample.h"

namespace {

using namespace Halide;

class LocalLaplacian : public Generator<LocalLaplacian> {
public:
    GeneratorParam<int> levels{"levels", 8};
    Input<Buffer<std::uint16_t, 3>> input{"input"};
    Input<int> intensities{"intensities", 8, 2, 32};
    Input<float> detail{"detail"};
    Output<Buffer<std::uint16_t, 3>> output{"output"};

    void generate() {
        const Var x("x");
        const Var y("y");
        const Var c("c");
        const Var k("k");
        constexpr int fine = 256; // Steps of the table between two intensities.
        const Expr steps = max(intensities, 2) - 1;
        const Func colour = BoundaryConditions::repeat_edge(input);
        Func gray("gray");
        gray(x, y) = ((0.299F * colour(x, y, 0)) + (0.587F * colour(x, y, 1)) + (0.114F * colour(x, y, 2))) *
                     (1.F / 65535);

        Func boost("boost");
        const Expr distance = cast<float>(x) / fine;
        boost(x) = detail / steps * distance * exp(-0.5F * distance * distance);
        Func remapped("remapped");
        remapped(x, y, k) =
            gray(x, y) + boost(clamp(cast<int>(gray(x, y) * (steps * fine)), 0, steps * fine) - (k * fine));

        std::vector guides{gray};
        std::vector stacks{remapped};
        for (int level = 1; level < levels; ++level) {
            guides.push_back(examples::halved(guides.back(), "guide_" + std::to_string(level)));
            stacks.push_back(examples::halved(stacks.back(), "stack_" + std::to_string(level)));
        }

        Func result;
        for (int level = levels - 1; level >= 0; --level) {
            const std::string number = std::to_string(level);
            Func laplacian = stacks[level];
            if (result.defined()) {
                laplacian = Func("laplacian_" + number);
                laplacian(x, y, k) = stacks[level](x, y, k) -
                                     examples::doubled(stacks[level + 1], "smooth_" + number)(x, y, k);
            }
            const Expr place = guides[level](x, y) * steps;
            const Expr below = clamp(cast<int>(place), 0, steps - 1);
            const Expr coefficient = lerp(laplacian(x, y, below), laplacian(x, y, below + 1), place - below);
            Func sum("result_" + number);
            sum(x, y) = result.defined() ? examples::doubled(result, "base_" + number)(x, y) + coefficient
                                         : coefficient;
            result = sum;
        }

        Func gain("gain");
        gain(x, y) = (result(x, y) + 0.01F) / (gray(x, y) + 0.01F);
        output(x, y, c) = cast<std::uint16_t>(clamp(input(x, y, c) * gain(x, y), 0.F, 65535.F));

        input.set_estimates({{0, 1536}, {0, 2560}, {0, 3}});
        intensities.set_estimate(8);
        detail.set_estimate(1);
        output.set_estimates({{0, 1536}, {0, 2560}, {0, 3}});
    }
};

} // namespace

HALIDE_REGISTER_GENERATOR(LocalLaplacian, local_laplacian)
