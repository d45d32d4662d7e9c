#pragma once

#include "schedules/algorithm.h"

namespace tilewright::spu {

/// The same algorithm, run once for each item of a list that a call gives. It computes a `window` of 2 or 3
/// dimensions of each output, and its coordinates in every image count from that item's origin for the image.
///
/// The list is a last input `items`, of i32. Each row is an item: an origin for each other input, and then
/// for each output. Throws UsageError for a window that does not suit the outputs.
Algorithm over_work_list(Algorithm algorithm, const std::vector<int> &window);

} // namespace tilewright::spu
