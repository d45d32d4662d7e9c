// Kernels that time their own stages, so that one run tells a tuner about every choice in a schedule.
#pragma once

#include "schedules/plan.h"

namespace tilewright::x86 {

/// For each group, "HEAD group" and then its stages. A group's clock counts the caller's time, and a stage's
/// that of all threads. They are u64 ticks, which a call adds to the slots that follow its scalars.
std::vector<std::string> clock_names(const Plan &plan);

/// Marks the code of a group. That of a stage is marked by its name already.
Halide::Internal::Stmt as_group(const Group &group, const Halide::Internal::Stmt &code);

Halide::Internal::Stmt with_clocks(const Plan &plan, const Halide::Internal::Stmt &loops);

} // namespace tilewright::x86
