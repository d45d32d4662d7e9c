// The TIFFs that libvips 8.14 refuses: tiles in separate planes, and files that name no photometric
// interpretation.
#pragma once

#include "pictures/vips.h"

#include <filesystem>
#include <optional>

namespace tilewright {

/// Nothing if the file is not of those kinds, with gray or RGB samples of whole bytes. Throws vips::VError if
/// it is, and is damaged.
std::optional<vips::VImage> read_plain_tiff(const std::filesystem::path &path);

} // namespace tilewright
