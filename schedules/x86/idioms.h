// Rewrites of vector code into forms for which x86 has better instructions than LLVM finds by itself.
#pragma once

#include <Halide.h>

namespace tilewright::x86 {

/// Runs after the last simplification, which would undo it. No rewrite changes a result.
Halide::Internal::Stmt use_idioms(const Halide::Internal::Stmt &s, const Halide::Target &target);

} // namespace tilewright::x86
