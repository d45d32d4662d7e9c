#pragma once

#include <functional>

namespace tilewright {

/// As exit_status_of, for a job that uses Halide, whose errors are no std::exception.
int report_errors(const std::function<int()> &job);

} // namespace tilewright
