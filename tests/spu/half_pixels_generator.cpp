// A block of motion compensation, half a pixel to the right of and below its origin.
#include <Halide.h>

namespace {

using namespace Halide;

class HalfPixels : public Generator<HalfPixels> {
public:
    Input<Buffer<std::uint8_t, 2>> frame{"frame"};
    Output<Buffer<std::uint8_t, 2>> predicted{"predicted"};

    void generate() {
        const Var x;
        const Var y;
        Func across("across");
        across(x, y) = cast<std::uint16_t>(frame(x, y)) + frame(x + 1, y);
        predicted(x, y) = cast<std::uint8_t>((across(x, y) + across(x, y + 1) + 2) / 4);
    }
};

} // namespace

HALIDE_REGISTER_GENERATOR(HalfPixels, half_pixels) // NOLINT(bugprone-throwing-static-initialization)
