// The innermost code of a stage: a few points, computed together so that they share loads and arithmetic.
#pragma once

#include "schedules/x86/storage.h"

namespace tilewright::x86 {

/// The coordinates of one point, by axis name.
using Point = std::map<std::string, Expr>;

struct PointCode {
    ir::Bindings invariants; ///< To be bound outside the loops over the `inner` variables.
    Stmt body;
};

/// Runs `definitions` of the stage at each of `points`. If there are several, they must be pure in every
/// dimension: their reduction loops are then part of the code, and the running values stay in registers.
/// A single one is run once, and its reduction loops are the caller's.
PointCode compute_points(const Memory &memory, const Stage &stage, const std::vector<Definition> &definitions,
                         const std::vector<Point> &points, const std::set<std::string> &inner);

} // namespace tilewright::x86
