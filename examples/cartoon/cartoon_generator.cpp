// A Halide generator made of Tilewright's stages and Funcs of its own. It has no schedule.
#include "generators/stages.h"

namespace {

using namespace tilewright;
using namespace tilewright::vars;

/// Flat colours with dark outlines.
class Cartoon : public Halide::Generator<Cartoon> {
public:
    Input<Buffer<std::uint8_t, 3>> input{"input"};
    Input<float> edge_threshold{"edge_threshold"};
    Output<Buffer<std::uint8_t, 3>> output{"output"};

    void generate() {
        const Image soft = image(input, 3) | Gaussian{.size = 7};
        const Args edge_args =
            Args(Canny{}).with(&Canny::low, edge_threshold / 3).with(&Canny::high, edge_threshold);
        const Image edges = soft | Gray{} | edge_args;

        Func flat("flat");
        flat(x, y, c) = (soft(x, y, c) / 32 * 32) + 16;

        const Func padded = extend(edges, {.mode = static_cast<int>(TW_CONSTANT)}, 1, 1, "padded");
        Func outline("outline");
        outline(x, y) = max(padded(x, y, 0), padded(x + 1, y, 0), padded(x, y + 1, 0));

        output(x, y, c) = select(outline(x, y) != 0, flat(x, y, c) / 4, flat(x, y, c));
        output.dim(2).set_bounds(0, 3);
    }
};

} // namespace

HALIDE_REGISTER_GENERATOR(Cartoon, cartoon)
