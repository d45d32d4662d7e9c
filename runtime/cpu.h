// What the processor and the operating system allow.
#pragma once

#include "runtime/abi.h"

namespace tilewright::runtime {

inline constexpr int max_threads = 256;

/// TW_AVX512, TW_AVX2 or TW_BASELINE. The processor runs that one and those below it.
tw_target best_instruction_set();

/// The CPUs in the calling thread's affinity mask, or fewer if the cgroup's quota says so.
int available_cpus();

/// The quota, in CPUs rounded up, of the cgroup that `membership` (as /proc/self/cgroup) names under
/// `mount` (as /sys/fs/cgroup). The tightest ancestor counts. `max_threads` if there is none.
int cgroup_cpus(const char *membership, const char *mount);

} // namespace tilewright::runtime
