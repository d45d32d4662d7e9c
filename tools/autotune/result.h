// How every search ends, whether its candidates were timed here or elsewhere.
#pragma once

#include "compiler/back_ends.h"
#include "tools/autotune/history.h"
#include "tools/autotune/job.h"

#include <filesystem>

namespace tilewright::tune {

struct Result {
    Job job;
    History history;
    std::string processor;
    /// The default schedule's file and then each finalist's, with their times from one comparison.
    std::vector<std::string> schedules;
    std::vector<double> times;
};

/// The schedule in `file`, if there is one. Throws if the file cannot be written, or is anything but a
/// schedule for this pipeline and target, and so must not be replaced.
std::optional<Schedule> earlier_schedule(const std::filesystem::path &file, const std::string &pipeline,
                                         tw_target target);

/// Writes the quickest schedule to `file` and the chart beside it, and prints the speed-up. A finalist that
/// does not clearly beat the default gives way to it.
void conclude(const Result &result, const std::filesystem::path &file);

} // namespace tilewright::tune
