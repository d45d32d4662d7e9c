#pragma once

#include <boost/timer/progress_display.hpp>
#include <chrono>
#include <optional>

namespace tilewright::cli {

/// A bar on standard error, which appears only once the job has taken a while.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar &) = delete;
    ProgressBar &operator=(const ProgressBar &) = delete;
    /// Ends the line of a bar that is not full.
    ~ProgressBar();

    /// `share` goes from 0 to 1.
    void show(double share);

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::optional<boost::timer::progress_display> bar_;
};

} // namespace tilewright::cli
