// What reading and writing through GDAL share.
#pragma once

#include "generators/error.h"

#include <filesystem>
#include <fmt/format.h>
#include <gdal_priv.h>

namespace tilewright::stereo {

/// Throws GDAL's last message unless `succeeded`.
inline void check_gdal(bool succeeded, const char *verb, const std::filesystem::path &path) {
    if (!succeeded) {
        throw Error(fmt::format("cannot {} '{}': {}", verb, path.string(), CPLGetLastErrorMsg()));
    }
}

} // namespace tilewright::stereo
