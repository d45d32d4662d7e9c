#include "generators/image.h"

#include "generators/error.h"

#include <fmt/format.h>

namespace tilewright {

using namespace vars;

Image Image::with(const std::string &name, const Expr &value) const {
    Func stage(name);
    stage(x, y, c) = value;
    return with(stage);
}

Image Image::with_one_channel(const std::string &name, const Expr &value) const {
    Image result = with(name, value);
    result.channels = 1;
    return result;
}

Image image(Halide::ImageParam input, int channels) {
    const Halide::Parameter parameter = input.parameter();
    const Image shape{Func(), image_extent(parameter, 0), image_extent(parameter, 1),
                      image_extent(parameter, 2)};
    const std::string name = input.name() + "_pixels";
    if (input.dimensions() == 2) {
        return shape.with_one_channel(name, input(x, y));
    }
    if (input.dimensions() != 3) {
        throw UsageError(fmt::format("{} has {} dimensions; an image has 2 (x, y) or 3 (x, y, channel)",
                                     input.name(), input.dimensions()));
    }
    Image result = shape.with(name, input(x, y, c));
    if (channels != 0) {
        input.dim(2).set_bounds(0, channels);
    }
    if (const Expr fixed = parameter.extent_constraint(2); fixed.defined()) {
        result.channels = fixed;
    }
    return result;
}

Expr image_extent(const Halide::Parameter &input, int dimension) {
    return Halide::Internal::Variable::make(Halide::Int(32),
                                            fmt::format("{}.image.{}", input.name(), dimension), input);
}

} // namespace tilewright
