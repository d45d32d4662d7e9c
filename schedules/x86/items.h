#pragma once

#include "schedules/x86/knobs.h"
#include "schedules/x86/storage.h"

namespace tilewright::x86 {

/// Shares the items of a work list among threads. Each stage is computed for an item's whole window in turn.
Stmt compute_items(const Plan &plan, const Regions &regions, const Knobs &knobs, Memory &memory);

} // namespace tilewright::x86
