// What an expression of pipeline text stands for: a number, or a sample at each point of an image.
//
// Arithmetic on integers never wraps. Each value knows its range, and its type grows to hold it.
#pragma once

#include "generators/values.h"

namespace tilewright::text {

struct Value {
    /// Of an image, in terms of vars::x, y and c; c is absent if there is one channel. Of a number, an f64,
    /// or a bool for a condition.
    Expr expr;
    Expr width, height, channels; ///< Undefined for a number.
    std::optional<Range> range;   ///< For integers and conditions.
    /// The narrowest type that a result may have, which comes from the images and casts behind it.
    Type least = Halide::UInt(8);

    static Value of(const Image &image);
    static Value number(double number, bool whole);

    [[nodiscard]] bool is_image() const { return width.defined(); }
    [[nodiscard]] bool is_condition() const { return expr.type().is_bool(); }

    /// The same, computed by a stage of its own.
    [[nodiscard]] Value staged(const std::string &name) const;

    /// As operators and outputs take it: a condition is a mask of 0 and 255. Throws UsageError for a number.
    [[nodiscard]] Image image(const std::string &name) const;
};

/// Gives all `values` one size and channel count, and returns a Value with those. One channel serves any
/// count.
Value common_shape(std::vector<Value> &values);

} // namespace tilewright::text
