// The Sobel filter, for the stages that are built on gradients.
#pragma once

#include "generators/separable.h"

namespace tilewright {

/// The filter for samples of `type`. Its sums are i16 or i32 where that cannot overflow, and otherwise f32.
/// With open parameters, those that would overflow an i32 are refused at run time.
SeparableFilter sobel_filter(Type type, const Expr &dx, const Expr &dy, const Expr &size);

} // namespace tilewright
