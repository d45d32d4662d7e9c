#pragma once

#include <functional>

namespace tilewright {

/// Runs job(0) to job(count - 1) on all cores, each with a stack large enough for Halide, and passes on the
/// first exception.
void in_parallel(std::size_t count, const std::function<void(std::size_t)> &job);

} // namespace tilewright
