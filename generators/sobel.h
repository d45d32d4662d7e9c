// The Sobel filter, for the stages that are built on gradients.
#pragma once

#include "generators/forks.h"
#include "generators/separable.h"

namespace tilewright {

/// The type of the sums for any derivative of this size: i16 or i32 where that cannot overflow, and otherwise
/// f32.
Type sobel_type(Type samples, const Expr &size, Forks &forks);

SeparableFilter sobel_filter(Type sums, const Expr &dx, const Expr &dy, const Expr &size);

} // namespace tilewright
