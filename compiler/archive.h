#pragma once

#include <string>
#include <vector>

namespace tilewright {

/// A static library of the objects and of the runtime. Every library carries the runtime. A linker takes it
/// from the first and then needs no other, which is how they come to share one thread pool.
std::string archive(const std::string &name, const std::vector<std::string> &objects, bool with_spu = false);

} // namespace tilewright
