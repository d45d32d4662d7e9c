// Coordinates as sums of multiples, so that equal ones look equal and their strides can be read off.
#pragma once

#include "schedules/ir.h"

namespace tilewright::ir {

struct Affine {
    /// Each part that is no sum, with its factor.
    std::map<Expr, std::int64_t, IRGraphDeepCompare> terms;
    std::int64_t constant = 0;

    /// Of an i32.
    static Affine of(const Expr &e);
    [[nodiscard]] Expr expr() const;

    /// The factor of `part`, if there is no other term, and otherwise 0.
    [[nodiscard]] std::int64_t sole_factor(const Expr &part) const;

    void add(const Affine &other, std::int64_t factor);
};

/// Puts all arithmetic on coordinates into that form, and evaluates what is then constant. Unlike Halide's
/// simplifier it leaves arithmetic on samples as it is, and takes linear time.
Expr fold_coordinates(const Expr &e);

} // namespace tilewright::ir
