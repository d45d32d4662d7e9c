// TIFFs of plain gray or RGB samples, through libtiff. It decodes on several threads, and takes files that
// libvips 8.14 refuses: tiles in separate planes, and those that name no photometric interpretation.
#pragma once

#include "pictures/rows.h"

namespace tilewright {

struct PlainTiff {
    std::unique_ptr<PictureReader> reader; ///< Null if the file is not of that kind. It gives rows as stored.
    int orientation = 1;                   ///< As in EXIF.
};

/// These, and what they give, throw Error with the reason alone.
PlainTiff open_plain_tiff(const std::filesystem::path &path, int threads);
std::unique_ptr<PictureWriter> create_tiff(const tw_view &shape, const std::filesystem::path &file);

} // namespace tilewright
