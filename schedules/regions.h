// Which part of each stage a rectangle of the outputs needs. Windows, tiles, sliding rows and the planner's
// estimates all come from here.
#pragma once

#include "schedules/graph.h"

namespace tilewright {

/// What is computed of one stage.
struct Region {
    std::vector<Bounds> definitions; ///< The range of each definition's pure dimensions.
    Bounds stored;                   ///< All that they write and read of the stage itself.
};

using Boxes = std::map<std::string, Bounds>;
using Regions = std::map<std::string, Region>;

/// What the stage computes when its consumers need `needed` of it.
Region region_of(const Graph &graph, const Stage &stage, const Bounds &needed);

/// Widens `needs` by what the stage reads of other stages to compute `region`.
void add_needs(const Graph &graph, const Stage &stage, const Region &region, Boxes &needs);

/// The rectangle that the caller gave of an input or an output, or the whole of a constant.
Bounds given_box(const Stage &stage);

/// The extent of dimension 2, if it is fixed and small enough to stay interleaved.
Expr fixed_channels(const Bounds &box);

/// With a work list, those of one item, counted from its origins.
Boxes output_boxes(const Graph &graph);

/// The regions of `stages`, which are in the graph's order, when `needs` is wanted of them. `settle` gets the
/// box of each stage once its consumers are done, to give its bounds names or numbers.
Regions infer_regions(const Graph &graph, const std::vector<const Stage *> &stages, Boxes needs,
                      const std::function<Bounds(const Stage &, const Bounds &)> &settle);

/// Binds each bound to a variable that starts with `prefix`, which keeps the bounds of producers short.
Bounds name_box(ir::Bindings &bindings, const std::string &prefix, const Bounds &box);

/// The regions of all stages in one call.
Regions regions_of_call(const Graph &graph, ir::Bindings &bindings);

} // namespace tilewright
