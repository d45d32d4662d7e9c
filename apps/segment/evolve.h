// Moving a surface: a few steps on the awake blocks, then a survey of them, until all sleep.
#pragma once

#include "apps/segment/start.h"

namespace tilewright::segment {

/// Sets the result's `stopped`, `iterations` and `time`. Throws if the options' callback cancels it.
Surface evolve(tw_context &context, Volume &volume, Surface start, const tw_segment_options &options,
               tw_segment_result &result);

/// The surface's field with the values of all its layers, on the host.
Held with_layers(tw_context &context, Volume &volume, const Surface &surface);

} // namespace tilewright::segment
