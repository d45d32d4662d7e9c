#pragma once

#include <functional>

namespace tilewright::bench {

/// The seconds that one call of `job` takes: the best of several runs of many calls each.
double time_of(const std::function<void()> &job);

} // namespace tilewright::bench
