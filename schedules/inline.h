#pragma once

#include "schedules/plan.h"

namespace tilewright {

/// Puts into its consumers each stage that costs less to compute again than to store and load, and drops the
/// stages that no output needs. Gives the names of the inlined ones.
std::vector<std::string> inline_stages(Graph &graph, const Placements &placements);

} // namespace tilewright
