#include "compiler/text/value.h"

#include "generators/error.h"

namespace tilewright::text {

using namespace Halide;
using namespace vars;

Value Value::of(const Image &image) {
    const Type type = image.type();
    return {.expr = image(x, y, fixed(image.channels) == 1 ? Expr(0) : c),
            .width = image.width,
            .height = image.height,
            .channels = image.channels,
            .range = type.is_float() ? std::nullopt : std::optional(Range::of(type)),
            .least = type.is_bool() ? UInt(8) : type};
}

Value Value::number(double number, bool whole) {
    Value value;
    value.expr = Expr(number);
    // Past 2^53, a double no longer holds every whole number.
    if (whole && std::abs(number) < 0x1p53) {
        value.range = {number, number};
    }
    return value;
}

Value Value::staged(const std::string &name) const {
    Value result = *this;
    if (is_image()) {
        result.expr = of(Image{Func(), width, height, channels}.with(name, expr)).expr;
    }
    return result;
}

Image Value::image(const std::string &name) const {
    if (!is_image()) {
        throw UsageError("this is a number, but an image belongs here; compute it from input");
    }
    if (expr.type() == Int(64)) {
        throw UsageError("these values may not fit 32 bits; cast them, as in i32(...) or f32(...)");
    }
    const Expr sample = is_condition() ? select(expr, cast<std::uint8_t>(255), 0) : expr;
    return Image{Func(), width, height, channels}.with(name, sample);
}

Value common_shape(std::vector<Value> &values) {
    Value shape;
    for (Value &value : values) {
        if (!value.is_image()) {
            continue;
        }
        if (!shape.is_image()) {
            shape = value;
        }
        if (!Internal::equal(shape.width, value.width) || !Internal::equal(shape.height, value.height)) {
            value.expr = checked(value.expr, shape.width == value.width && shape.height == value.height,
                                 "an image of {}x{} is combined with one of {}x{}; give them the same size",
                                 {shape.width, shape.height, value.width, value.height});
        }
        const Expr ours = shape.channels;
        const Expr theirs = value.channels;
        value.expr = checked(
            value.expr, ours == theirs || ours == 1 || theirs == 1,
            "an image of {} channels is combined with one of {}; use gray or channel() on one of them",
            {ours, theirs});
        shape.channels =
            fixed(ours) == 1 ? theirs : choose(theirs == 1, ours, Internal::simplify(max(ours, theirs)));
    }
    for (Value &value : values) {
        if (value.is_image() && !Internal::equal(value.channels, shape.channels)) {
            value.expr = Internal::substitute(c.name(), min(c, value.channels - 1), value.expr);
        }
    }
    return shape;
}

} // namespace tilewright::text
