#pragma once

#include "schedules/graph.h"

namespace tilewright::gpu {

/// Gives each stage that packs conditions into words a producer that packs them into bytes, and lists those.
/// A byte's eight conditions then share their loads in one thread, as any stencil's do.
std::vector<std::string> pack_bytes_first(Graph &graph);

} // namespace tilewright::gpu
