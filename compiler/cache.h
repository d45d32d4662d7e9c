// Object code kept on disk between runs, in $TILEWRIGHT_CACHE or else the user's cache folder.
#pragma once

#include <functional>
#include <string>

namespace tilewright {

/// What `compile` gave when this build of the compiler last saw `key`. A damaged entry is made again, and a
/// cache that cannot be written only costs time.
std::string cached(const std::string &key, const std::function<std::string()> &compile);

} // namespace tilewright
