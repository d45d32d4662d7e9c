#pragma once

#include <chrono>
#include <functional>

namespace tilewright::bench {

/// The seconds that one call of `job` takes: the best of several runs of many calls each.
double time_of(const std::function<void()> &job);

/// The seconds of a single call.
template <typename Job>
double seconds_of(const Job &job) {
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace tilewright::bench
