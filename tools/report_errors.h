#pragma once

#include <functional>

namespace tilewright {

/// The exit status that `job` returns. If it throws, this prints why, and gives 2 for a wrong call or else 1.
int report_errors(const std::function<int()> &job);

} // namespace tilewright
