// Items so small that each stage is a few vectors: their code has no loops, and their stages stay in
// registers.
#pragma once

#include "schedules/x86/storage.h"

namespace tilewright::x86 {

/// Whether the window of every stage is that small, and none is a reduction or a scan.
bool fits_registers(const Graph &graph);

/// There a stage costs nothing to store, so only other names for a stage, and single points, are inlined.
Habits habits_for_items(const Graph &graph);

/// The stage's whole window, or nothing if it has an index from data. It computes both sides of any
/// condition.
std::optional<Stmt> compute_in_registers(const Graph &graph, const Regions &regions, const Memory &memory,
                                         const Stage &stage, const Definitions &definitions,
                                         int vector_bytes);

/// Gives a stage a value on every path, so that the last item's takes no registers.
Stmt clear_registers(const Regions &regions, const Memory &memory, const Stage &stage, int vector_bytes);

} // namespace tilewright::x86
