#include "generators/stages.h"

namespace tilewright {

using namespace vars;

Image define(const Image &input, const Args<Threshold> &args, Forks & /*forks*/) {
    const Expr above = exceeds(input(x, y, c), args[&Threshold::value]);
    return input.with("threshold", Halide::select(above, saturate(input.type(), args[&Threshold::max]), 0));
}

} // namespace tilewright
