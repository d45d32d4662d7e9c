// The host's memory for arrays. Fresh pages would cost as much as the work on a small image.
#pragma once

#include <memory>

namespace tilewright::apps {

inline constexpr std::size_t array_alignment = 128;

/// Uninitialised. Each thread keeps up to 32 MiB of the small blocks that it has given back, until it ends.
std::shared_ptr<void> allocate_on_host(std::size_t bytes);

} // namespace tilewright::apps
