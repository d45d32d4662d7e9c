#pragma once

#include "schedules/gpu/block.h"

namespace tilewright::gpu {

/// The host's code for a work list. A block takes a few items, with their stages in shared memory. If they do
/// not fit there, each stage is a kernel of its own.
Stmt compute_items(const Scheduling &scheduling);

} // namespace tilewright::gpu
