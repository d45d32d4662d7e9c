// Compiles candidates, and asks Halide's autoschedulers for some, each in a child process.
#pragma once

#include "tools/autotune/search.h"
#include "tools/autotune/subject.h"

namespace tilewright::tune {

struct Built {
    Candidate candidate;
    std::string failure;
    Outline outline;
    Compiled code;
};

/// The schedule as a file for this subject. `measured` is for people.
std::string schedule_text(const Subject &subject, Schedule schedule, const nlohmann::json &measured = {});

/// All at once, each within `seconds`. With `clocks`, x86 kernels time their stages.
std::vector<Built> build(const Subject &subject, const std::vector<Candidate> &candidates, double seconds,
                         bool clocks);

/// What those that suit the target suggest within `seconds`. `failed` hears of each other one.
std::vector<Candidate>
halide_candidates(const Subject &subject, double seconds,
                  const std::function<void(const std::string &origin, const std::string &failure)> &failed);

} // namespace tilewright::tune
