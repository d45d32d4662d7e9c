// The surface that a run starts from.
#pragma once

#include "apps/segment/volume.h"

namespace tilewright::segment {

/// A field on the host, which is far outside except in `blocks`. Those are in order.
struct Surface {
    Held field;
    std::vector<int> blocks;
};

/// Around the balls at `seeds`, and around `mask`, which is null or on the host and has no default strides.
Surface start_surface(const Volume &volume, std::span<const Point> seeds, double radius, const tw_view *mask);

} // namespace tilewright::segment
