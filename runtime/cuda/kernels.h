// The host's side of kernels.cu.
#pragma once

#include "runtime/cuda/queue.h"

namespace tilewright::runtime::cuda {

enum class Kernel : std::uint8_t { copy_samples, plant_runs, join_runs, keep_strong_runs };

inline std::int64_t word_of(const void *pointer) {
    return reinterpret_cast<std::intptr_t>(pointer);
}

/// With a thread for each column, row and image of `size`. The kernel gets the first two before `arguments`.
/// `purpose` starts the message if the build lacks the kernels.
tw_status launch_over(Call &call, Kernel kernel, const char *purpose, std::array<std::int64_t, 3> size,
                      std::initializer_list<std::int64_t> arguments);

/// As Layout::copy_to, within the device.
tw_status copy_samples(Call &call, const Layout &from, const Layout &to);

} // namespace tilewright::runtime::cuda
