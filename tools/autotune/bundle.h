// The folder in which candidates travel to a machine that has no compiler, and their times come back.
#pragma once

#include "tools/autotune/job.h"

#include <filesystem>

namespace tilewright::tune {

/// Candidate 0 is the default schedule.
struct Manifest {
    std::string version; ///< Of Tilewright: a bundle is no lasting format.
    Job job;
    std::vector<std::string> origins, schedules;

    static constexpr const char *file = "bundle.json";
    static constexpr const char *results = "results.json";
    static constexpr const char *timer = "time";
    static std::string input(std::size_t number) { return "input_" + std::to_string(number) + ".bin"; }
    static std::string object(std::size_t number) { return "candidate_" + std::to_string(number) + ".o"; }

    /// Ties results to their bundle.
    [[nodiscard]] std::size_t digest() const;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, version, job, origins, schedules)

inline std::size_t Manifest::digest() const {
    return std::hash<std::string>()(nlohmann::json(*this).dump());
}

} // namespace tilewright::tune
