// Work lists: an algorithm that runs once for each item of a list, on small windows that the item places.
#pragma once

#include "schedules/plan.h"

namespace tilewright {

/// The same algorithm, run once for each item of a list that a call gives. It computes a `window` of 2 or 3
/// dimensions of each output, and its coordinates in every image count from that item's origin for the image.
///
/// The list is a last input `items`, of i32. Each row is an item: an origin for each other input, and then
/// for each output. Throws UsageError for a window that does not suit the outputs.
Algorithm over_work_list(Algorithm algorithm, const std::vector<int> &window);

/// One group, in which every stage is computed for the window of one item.
Plan plan_work_list(Graph graph, Placements placements, const Habits &habits = {});

const Stage &items_of(const Graph &graph);

/// The origin of item `number` in each of the image's dimensions, as reads of the list.
ir::Exprs origin_of(const Graph &graph, const Stage &image, const Expr &number);

/// Finds the Exprs that differ between the points of an item, or that need a computed stage.
ir::Contains varies_within_item(const Graph &graph);

} // namespace tilewright
