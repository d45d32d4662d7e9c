// The course of a search, and how it is shown.
#pragma once

#include "runtime/abi.h"

#include <nlohmann/json.hpp>

namespace tilewright::tune {

struct Step {
    double seconds; ///< Since the search began.
    std::string origin, failure;
    double speed_up, best_speed_up; ///< Over the default.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, seconds, origin, failure, speed_up, best_speed_up)

using History = std::vector<Step>;

/// "1.25 ms", or on the SPU "1250 simulated cycles".
std::string describe_time(double time, tw_target target);

/// Each candidate, the best so far, and the speed-up that the last comparison found.
std::string chart_as_svg(const History &history, double speed_up);

/// One line on standard error. On a terminal, the next replaces it.
void show_progress(const History &history, double budget);
/// The count of candidates, and why any failed.
std::string summary_of(const History &history);

} // namespace tilewright::tune
