#include "runtime/cpu.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sched.h>

namespace tilewright::runtime {
namespace {

using Path = std::array<char, PATH_MAX>;

/// The first two numbers in a file. A missing one, or the word "max", reads as 0.
std::array<double, 2> read_numbers(const char *folder, const char *file) {
    Path path{};
    std::array<char, 64> line{};
    if (std::snprintf(path.data(), path.size(), "%s/%s", folder, file) < PATH_MAX) {
        if (std::FILE *stream = std::fopen(path.data(), "re")) {
            (void)std::fread(line.data(), 1, line.size() - 1, stream);
            (void)std::fclose(stream);
        }
    }
    char *rest = nullptr;
    const double first = std::strtod(line.data(), &rest);
    return {first, std::strtod(rest, nullptr)};
}

double quota_in(const char *folder, bool version2) {
    const auto [quota, period] = version2 ? read_numbers(folder, "cpu.max")
                                          : std::array{read_numbers(folder, "cpu.cfs_quota_us")[0],
                                                       read_numbers(folder, "cpu.cfs_period_us")[0]};
    return quota > 0 && period > 0 ? std::ceil(quota / period) : max_threads;
}

} // namespace

tw_target best_instruction_set() {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("x86-64-v3")) {
        return TW_BASELINE;
    }
    const bool avx512 = __builtin_cpu_supports("x86-64-v4") && __builtin_cpu_supports("avx512vbmi") &&
                        __builtin_cpu_supports("avx512ifma");
    return avx512 ? TW_AVX512 : TW_AVX2;
}

int cgroup_cpus(const char *membership, const char *mount) {
    std::FILE *stream = std::fopen(membership, "re");
    if (stream == nullptr) {
        return max_threads;
    }
    double cpus = max_threads;
    // Each line is "number:controllers:path". Version 2 lists no controllers.
    for (Path line{}; std::fgets(line.data(), PATH_MAX, stream) != nullptr;) {
        line[std::strcspn(line.data(), "\n")] = '\0';
        char *path = line.data();
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        Path folder{};
        if (path == nullptr ||
            std::snprintf(folder.data(), folder.size(), "%s/%s%s", mount, controllers, path) >= PATH_MAX) {
            continue;
        }
        for (char *end = std::strchr(folder.data(), '\0'); end >= folder.data() + std::strlen(mount);
             end = std::strrchr(folder.data(), '/')) {
            *end = '\0';
            cpus = std::min(cpus, quota_in(folder.data(), *controllers == '\0'));
        }
    }
    (void)std::fclose(stream);
    return static_cast<int>(cpus);
}

int available_cpus() {
    static std::atomic<int> quota;
    if (quota == 0) {
        quota = cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
    }
    std::array<cpu_set_t, 8> mask{}; // The kernel refuses a mask shorter than its own.
    sched_getaffinity(0, sizeof mask, mask.data());
    return std::clamp(CPU_COUNT_S(sizeof mask, mask.data()), 1, quota.load());
}

} // namespace tilewright::runtime
