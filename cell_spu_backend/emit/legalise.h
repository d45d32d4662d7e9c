// Legalisation: what the SPU has no instruction for, written in terms of what it has.
#pragma once

#include "cell_spu_backend/isa/instructions.h"
#include "schedules/graph.h"

namespace tilewright::spu {

/// What integers may hold, whatever is in memory. Lanes beyond a tile's edge hold anything.
class Ranges {
public:
    Halide::Internal::ConstantInterval operator()(const Expr &e);
    bool fits(const Expr &e, Type type) { return type.can_represent((*this)(e)); }
    void set(const std::string &variable, const Expr &value) { scope_.push(variable, (*this)(value)); }

private:
    Halide::Internal::Scope<Halide::Internal::ConstantInterval> scope_;
    std::map<Expr, Halide::Internal::ConstantInterval, Halide::ExprCompare> known_;
};

/// One instruction on lanes of its operands' size. A constant last operand is its immediate, if it takes one.
Expr instruction(Type type, Op op, const ir::Exprs &operands);
/// The operation of such an Expr.
std::optional<Op> as_instruction(const Expr &e);

/// The root of `e` in simpler terms, or nothing if the selector takes it as it is. Throws UsageError for what
/// an SPU cannot compute.
Expr legalise(const Expr &e, Ranges &ranges);

/// The parts of it.
Expr legalise_integer(const Expr &e, Ranges &ranges);
Expr legalise_float(const Expr &e, Ranges &ranges);

/// The words of a 64-bit value, and the reverse.
Expr high_word(const Expr &e);
Expr low_word(const Expr &e);
Expr join_words(const Expr &high, const Expr &low);

/// Single precision truncates on the SPU. This makes it round to nearest, as on other targets, in each stage
/// that gives integers and in all coordinates. It must come before inlining, so that no schedule changes a
/// result.
void round_to_nearest_for_integers(Graph &graph);

} // namespace tilewright::spu
