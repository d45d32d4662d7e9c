// Parameters and samples as Exprs. A parameter may be fixed or open, and a stage is written once for both.
#pragma once

#include "generators/image.h"
#include "runtime/abi.h"

#include <optional>

namespace tilewright {

/// The value of `e`, if it is known now.
std::optional<double> fixed(const Expr &e);

/// The value of `e` if it is known now, and otherwise the worst that it may turn out to be.
double fixed_or(const Expr &e, double worst);

/// select(), decided now if the condition is known, so that the other branch is not even part of the graph.
Expr choose(const Expr &condition, const Expr &if_true, const Expr &if_false);

/// `value`, provided that `condition` holds. If it is known now to fail, this throws UsageError; if it is not
/// known, a call for which it fails is refused. Each "{}" in `message` shows the next of `shown`.
Expr checked(const Expr &value, const Expr &condition, const std::string &message,
             const std::vector<Expr> &shown = {});

/// The values that something may take.
struct Range {
    double min, max;

    static Range of(Type type);
    [[nodiscard]] bool within(const Range &other) const { return min >= other.min && max <= other.max; }
};

/// The first integer type that holds `range` and has at least `bits` bits, or nothing if i64 does not.
/// Unsigned types come first, unless `is_signed`.
std::optional<Type> narrowest_integer(Range range, int bits = 8, bool is_signed = false);

/// Converts as OpenCV's saturate_cast does: to the nearest value, ties to even. NaN becomes 0.
Expr saturate(Type type, const Expr &value);

/// value / 2^bits, with ties going up or to even. The type must have room for half of the divisor more.
Expr shift_rounding_up(const Expr &value, int bits);
Expr shift_rounding_to_even(const Expr &value, const Expr &bits);

/// Whether `sample` is above the real number `level`, compared in the sample's own type.
Expr exceeds(const Expr &sample, const Expr &level);

/// The input's type. Throws UsageError if it is an integer of more than 16 bits, whose sums could overflow.
Type at_most_16_bits(const char *op, const Image &input);

/// Halide's name for a type of runtime/abi.h.
Type halide_type(tw_type type);

/// "u8", "f32" and so on.
std::string name_of(Type type);

} // namespace tilewright
