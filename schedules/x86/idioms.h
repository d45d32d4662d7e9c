// Rewrites of vector code into forms for which x86 has better instructions than LLVM finds by itself.
#pragma once

#include <Halide.h>

namespace tilewright::x86 {

/// Runs `body` in all lanes if `condition` holds in any. It is only a mark until use_idioms has run.
Halide::Internal::Stmt if_any_lane(const Halide::Expr &condition, const Halide::Internal::Stmt &body);

/// Runs after the last simplification, which would undo it. No rewrite changes a result.
Halide::Internal::Stmt use_idioms(const Halide::Internal::Stmt &s, const Halide::Target &target);

} // namespace tilewright::x86
