#pragma once

#include "runtime/abi.h"

#include <filesystem>
#include <vector>

namespace tilewright::bench {

/// Each prints a table, and throws Error if a result is wrong. A time is the best of `runs`.
void time_decoding(const std::vector<std::filesystem::path> &streams, const tw_context &context, int runs);
void time_compensation(const tw_context &context, int runs);

} // namespace tilewright::bench
