#pragma once

#include <functional>

namespace tilewright {

/// Gives the job's exit status. If it throws, prints why, and gives 2 for a UsageError and 1 for any other.
int exit_status_of(const std::function<int()> &job);

} // namespace tilewright
