// Stages that Halide cannot express. Each is a function of runtime/hooks.h, and ends a fused group.
#pragma once

#include "generators/image.h"

namespace tilewright {

struct Irregular {
    /// A Func that the stage reads, from `first` to `last`. Those may be in terms of vars::x, y and c.
    struct Source {
        Func func;
        std::vector<Expr> first, last;

        /// From 0 up to `extents`.
        static Source whole(const Func &func, const std::vector<Expr> &extents);
    };

    /// Its C arguments are the call, a buffer for each value of each source, the scalars, and the buffer to
    /// fill.
    std::string function;
    std::vector<Source> sources;
    std::vector<Expr> scalars;
    Type type;
    /// It is computed whole, from 0 up to these. With none, it is any rectangle of x, y and c.
    std::vector<Expr> extents;
    /// The same values as an ordinary Expr of x, y and c, for a target that lacks the function.
    Expr equivalent;

    [[nodiscard]] Func define(const std::string &name) const;
};

} // namespace tilewright
