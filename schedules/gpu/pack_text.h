#pragma once

#include <string>

namespace tilewright::gpu {

/// The bytes of a runtime::cuda::PackedText. It unpacks to `ptx` with other numbers in its names.
std::string pack_text(const std::string &ptx);

} // namespace tilewright::gpu
