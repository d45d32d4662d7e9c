// Stages that Halide cannot express. Each is a function of runtime/hooks.h, and ends a fused group.
#pragma once

#include "generators/image.h"

namespace tilewright {

/// A Func that an irregular stage reads, from 0 up to `extents`.
struct WholeFunc {
    Func func;
    std::vector<Expr> extents;
};

/// A stage that `function` computes whole, from 0 up to `extents`. Its C arguments are the call, a buffer for
/// each value of each input, the scalars, and the buffer to fill.
Func irregular(const std::string &name, const std::string &function, const std::vector<WholeFunc> &inputs,
               const std::vector<Expr> &scalars, Type type, const std::vector<Expr> &extents);

} // namespace tilewright
