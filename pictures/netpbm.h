// PBM, PGM, PPM and PFM. libvips takes some of these when cut short, and has PFM's rows upside down.
#pragma once

#include "pictures/rows.h"

namespace tilewright {

/// Null if `bytes`, which must outlive it, are no such file. These, and what they give, throw Error with the
/// reason alone.
std::unique_ptr<PictureReader> open_netpbm(std::string_view bytes);

/// `shape` has 1 or 3 channels of u8, u16 or f32.
std::unique_ptr<PictureWriter> create_netpbm(const tw_view &shape, const std::filesystem::path &file);

} // namespace tilewright
