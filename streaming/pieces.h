// A tile of a pipeline's result, from inputs that lie in several pieces of memory.
#pragma once

#include "streaming/tiling.h"

namespace tilewright {

/// Rectangles of one image that do not overlap. Their pixels are packed, and their rows have a stride.
using Pieces = std::vector<tw_view>;

/// `inputs` cover the rectangle's windows, and `outputs` are its packed views, with data. Pieces are joined a
/// strip at a time, which then stays in cache.
void run_on_pieces(const Tiling &tiling, int pass, const Rectangle &rectangle, std::span<const Pieces> inputs,
                   std::span<const tw_view> outputs, const tw_context &context);

} // namespace tilewright
