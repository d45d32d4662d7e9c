// Instruction selection: from Halide's expressions to vectors in a Flow. Choices become selects.
#pragma once

#include "cell_spu_backend/emit/legalise.h"
#include "cell_spu_backend/emit/vectors.h"

namespace tilewright::spu {

/// What the selectors of a routine share, since it depends on the expression alone.
struct Knowledge {
    Ranges ranges;
    std::map<Expr, Expr, Halide::ExprCompare> legal;
};

/// Evaluates expressions at one point.
class Selector {
public:
    /// `leaf` gives the value of a variable or of a read.
    Selector(Vectors &vectors, Knowledge &knowledge, std::function<Vector(const Expr &)> leaf)
        : vectors_(vectors), knowledge_(knowledge), ranges_(knowledge.ranges), leaf_(std::move(leaf)) {}

    Vector operator()(const Expr &e);

    /// Of words.
    Vector multiply(const Vector &a, const Vector &b);
    Vector times(const Vector &a, std::int64_t factor);
    /// `mask` ? `a` : `b`.
    Vector choose(const Vector &mask, const Vector &a, const Vector &b);

private:
    Vector select(const Expr &e);
    Vector select_call(const Expr &e);
    Vector select_product(const Halide::Internal::Mul &product);
    Vector convert(Type type, const Expr &e);
    Vector add(const Vector &a, const Vector &b, bool subtracts);
    Vector logic(Op op, const Expr &a, const Expr &b);
    Vector shift(const Expr &value, const Expr &count, bool left);
    Vector shift_up(const Vector &a, int count, bool stays_in_lane);
    Vector sign_of(const Expr &e);

    Vectors &vectors_;
    Knowledge &knowledge_;
    Ranges &ranges_;
    std::function<Vector(const Expr &)> leaf_;
    std::map<Expr, Vector, Halide::ExprCompare> done_;
};

} // namespace tilewright::spu
