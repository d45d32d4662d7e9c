// The columns or rows in which a stage meets no border. Borders are found by Halide's `likely`, so those of a
// user's own Funcs count too.
#pragma once

#include "schedules/graph.h"

namespace tilewright {

struct Interior {
    Interval range;                      ///< Either end may be unbounded.
    std::vector<Definition> definitions; ///< As they read within it.
};

Interior find_interior(const std::vector<Definition> &definitions, int dimension);

/// A definition whose values all make one likely choice, as two with opposite predicates, so that scalar code
/// computes only the side that it needs. Any other is given as it is.
std::vector<Definition> split_at_likely_choice(const Definition &definition);

/// Drops promises, and makes each likely choice between coordinates a branch that skips the unlikely side.
Expr resolve_hints(const Expr &e);

} // namespace tilewright
