// The embedded front end: a user's Halide generator, with no schedule, as an Algorithm.
#pragma once

#include "schedules/algorithm.h"

namespace tilewright {

/// Of the generator that is registered as `name`, with these GeneratorParams.
Algorithm algorithm_of(const std::string &name, const std::map<std::string, std::string> &parameters = {});

} // namespace tilewright
