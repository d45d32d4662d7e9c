// Vectors that hold several short rows.
#pragma once

#include "schedules/ir.h"

namespace tilewright::x86 {

/// Runs `body` for `columns` values of the variable `column` and `rows` values of `row`, from 0, all in one
/// vector. Each row is loaded and stored on its own. No lane of `body` may depend on a condition.
Halide::Internal::Stmt fold_rows(const Halide::Internal::Stmt &body, const std::string &column, int columns,
                                 const std::string &row, int rows);

} // namespace tilewright::x86
