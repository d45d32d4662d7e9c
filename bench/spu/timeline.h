#pragma once

#include "cell_spu_backend/launch/launch.h"

#include <string>

namespace tilewright::bench {

/// An SVG picture of a trace, with a row of compute, of gets and of puts for each SPE.
std::string draw_timeline(const tw_spu_trace &trace, int spes, const std::string &title);

} // namespace tilewright::bench
