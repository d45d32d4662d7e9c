#pragma once

#include "schedules/ir.h"

namespace tilewright::x86 {

/// Loads at indices that depend on data, one lane after another. Those whose indices differ only by scalars,
/// as the corners of an interpolation do, then take the lanes out of their vector once for all of them.
Halide::Internal::Stmt share_gather_indices(const Halide::Internal::Stmt &s);

} // namespace tilewright::x86
