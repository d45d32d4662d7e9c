// A pipeline from readers to writers, a strip of rows at a time.
#pragma once

#include "pictures/rows.h"
#include "streaming/tiling.h"

#include <functional>

namespace tilewright {

/// Hears how much is done, from 0 to 1. It may throw, to stop the job.
using Progress = std::function<void(double share)>;

/// There is a reader for each of the pipeline's inputs, and a writer for each output. `strip_bytes` is
/// as for Tiling::strips.
void run_in_strips(const Tiling &tiling, std::span<const std::shared_ptr<PictureReader>> readers,
                   std::span<const std::unique_ptr<PictureWriter>> writers, const tw_context &context,
                   std::int64_t strip_bytes, const Allowance &allowance, const Progress &progress);

} // namespace tilewright
