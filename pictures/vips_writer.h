#pragma once

#include "pictures/vips.h"

namespace tilewright {

using Save = void (*)(const vips::VImage &image, const char *file);

/// Its `write` throws what `save` does.
std::unique_ptr<PictureWriter> create_with_vips(const tw_view &shape, const std::filesystem::path &file,
                                                Save save);

} // namespace tilewright
