// The embedded front end: a user's Halide generator, with no schedule, as an Algorithm.
#pragma once

#include "schedules/algorithm.h"

namespace tilewright {

Algorithm algorithm_of(Halide::Internal::AbstractGenerator &generator);

} // namespace tilewright
