// Arithmetic as a GPU does it best: in whole registers of 32 bits, whatever the type.
#pragma once

#include "schedules/ir.h"

namespace tilewright::gpu {

using Halide::Expr;

/// The sample that starts at `byte` of a u32.
Expr sample_in(const Expr &word, int byte, Halide::Type type);
/// The u32 that holds these samples, which must fill it.
Expr word_of(const ir::Exprs &samples);

/// Two bytes as a pair of f16 in the same order, the least or the greatest of two such pairs, and a byte
/// again.
Expr pair_of(const Expr &a, const Expr &b);
Expr extremes_of(const Expr &a, const Expr &b, bool greatest);
Expr half_of(const Expr &pair, int half);

/// `e`, which has no lets, with its narrow integers kept in words and wrapped only where they may overflow.
/// Each float operation rounds as IEEE says and none is fused, so the results are the processor's.
Expr in_words(const Expr &e);

} // namespace tilewright::gpu
