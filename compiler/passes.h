// Canny's hysteresis reaches across the whole image, so no window serves a rectangle of what follows it. A
// pipeline is cut there into passes, each of which needs only windows. streaming/seams.h goes between them.
#pragma once

#include "compiler/back_ends.h"

namespace tilewright {

/// For each hysteresis, in the order written, the variants that give its strong and its weak bit plane as the
/// bits of f64. Then those that give the pipeline's own outputs. All take the pipeline's inputs, and after
/// them the edges that each hysteresis found, as bytes. This changes the Funcs of `variants`.
std::vector<std::vector<Algorithm>> passes_of(const std::vector<Algorithm> &variants);

/// What the whole pipeline's schedule says of the stages that a pass has.
Schedule schedule_of_pass(Schedule schedule, const std::vector<Algorithm> &pass);

} // namespace tilewright
