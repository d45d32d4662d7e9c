#pragma once

#include "runtime/abi.h"

#include <chrono>
#include <filesystem>
#include <vector>

namespace tilewright::bench {

/// Each prints a table, and throws Error if a result is wrong. A time is the best of `runs`.
void time_decoding(const std::vector<std::filesystem::path> &streams, const tw_context &context, int runs);
void time_compensation(const tw_context &context, int runs);

template <typename Job>
double seconds_of(const Job &job) {
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace tilewright::bench
