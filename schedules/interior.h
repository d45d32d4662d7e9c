// The columns in which a stage meets no border. Borders are found by Halide's `likely`, so those of a user's
// own Funcs count too.
#pragma once

#include "schedules/graph.h"

namespace tilewright {

struct Interior {
    Interval columns;                    ///< Either end may be unbounded.
    std::vector<Definition> definitions; ///< As they read within those columns.
};

Interior find_interior(const std::vector<Definition> &definitions);

/// Drops promises, and makes each likely choice between coordinates a branch that skips the unlikely side.
Expr resolve_hints(const Expr &e);

} // namespace tilewright
