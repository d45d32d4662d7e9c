// Halide's own autoschedulers, as starting points and as peers. They change the subject's Funcs, and may
// crash or take minutes, so call these in a child process.
#pragma once

#include "compiler/back_ends.h"
#include "tools/autotune/subject.h"

namespace tilewright::tune {

/// Those that suit the target, such as "Adams2019".
std::vector<std::string> autoschedulers_for(tw_target target);

/// The host, with the job's instruction set or device.
Halide::Target halide_target(const Job &job);

/// Scheduled for the job's true sizes, parameters and threads. With `quick`, a search is greedy.
Halide::Pipeline autoschedule(const Subject &subject, const std::string &autoscheduler, bool quick);

/// What that schedule inlines, fuses and stores whole, in our terms.
Placements placements_from(const Subject &subject, const std::string &autoscheduler);

} // namespace tilewright::tune
