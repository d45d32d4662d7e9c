// PBM, PGM, PPM and PFM. libvips takes some of these when cut short, and has PFM's rows upside down.
#pragma once

#include "pictures/picture.h"

#include <optional>

namespace tilewright {

/// Nothing if `bytes` are no such file. Throws Error if they are a damaged one.
std::optional<Picture> decode_netpbm(std::string_view bytes);

/// `view` is whole and packed, with 1 or 3 channels of u8, u16 or f32.
void write_netpbm(const tw_view &view, std::ostream &stream);

} // namespace tilewright
