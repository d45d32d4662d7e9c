#pragma once

#include "schedules/plan.h"

namespace tilewright {

struct Consumer {
    Stage *stage;
    Region region;
};

/// How a stage is read.
struct Uses {
    std::vector<Consumer *> consumers;
    /// Each of those, with its distinct reads of the stage in place of each definition's values.
    std::vector<Stage> readers;
    double evaluations = 0; ///< If it were inlined.
    double largest_body = 0;
    double shifted_reads = 0; ///< The most that a point makes, where they differ in their columns.
    double stencil_work = 0;  ///< Of such a point.
    bool by_irregular = false;
    Boxes needs;
};

/// Puts into its consumers each stage that costs less to compute again than to store and load, and drops the
/// stages that no output needs. Gives the names of the inlined ones.
std::vector<std::string> inline_stages(Graph &graph, const Placements &placements, const Habits &habits);

} // namespace tilewright
