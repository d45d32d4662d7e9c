// What stages take and give: a Func together with the size of its whole image.
#pragma once

#include <Halide.h>

namespace tilewright {

using Halide::Expr;
using Halide::Func;
using Halide::Type;

/// The coordinates of every stage: column, row and channel.
namespace vars {
inline const Halide::Var x{"x"}, y{"y"}, c{"c"}; // NOLINT(bugprone-throwing-static-initialization)
} // namespace vars

/// An image is not its buffer: `func(x, y, c)` may be computed on any rectangle, from a window of the input,
/// and borders still refer to `width` and `height`.
struct Image {
    Func func;
    Expr width, height, channels;

    [[nodiscard]] Type type() const { return func.types()[0]; }

    /// Another Func over the same pixels.
    [[nodiscard]] Image with(const Func &other) const { return {other, width, height, channels}; }

    /// A new stage over the same pixels, whose value is given in terms of vars::x, y and c.
    [[nodiscard]] Image with(const std::string &name, const Expr &value) const;

    /// The same, with one channel.
    [[nodiscard]] Image with_one_channel(const std::string &name, const Expr &value) const;

    Expr operator()(const Expr &x, const Expr &y, const Expr &c) const { return func(x, y, c); }
};

/// A pipeline's input of two or three dimensions as an Image. A `channels` of 0 leaves the count open.
Image image(Halide::ImageParam input, int channels = 0);

/// The size of an input's whole image, of which its buffer may be a window.
Expr image_extent(const Halide::Parameter &input, int dimension);

} // namespace tilewright
