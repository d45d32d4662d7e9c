// What reading and writing share.
#pragma once

#include "pictures/rows.h"

#include <array>
#include <string>
#include <vips/vips8>

namespace tilewright {

/// Indexed by tw_type.
inline constexpr std::array vips_formats{VIPS_FORMAT_NOTSET, VIPS_FORMAT_UCHAR, VIPS_FORMAT_CHAR,
                                         VIPS_FORMAT_USHORT, VIPS_FORMAT_SHORT, VIPS_FORMAT_UINT,
                                         VIPS_FORMAT_INT,    VIPS_FORMAT_FLOAT, VIPS_FORMAT_DOUBLE};

/// Starts libvips once, and clears its last error.
void start_vips();

/// Over the memory of a whole, packed view.
vips::VImage vips_image_of(const tw_view &view);

/// The first line of libvips's error.
std::string vips_reason();

} // namespace tilewright
