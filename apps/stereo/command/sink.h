#pragma once

#include "apps/stereo/command/gdal.h"
#include "apps/stereo/command/source.h"
#include "compiler/files.h"

namespace tilewright::stereo {

/// A tiled GeoTIFF with the size and the georeferencing of the left image, among the staged files.
class Sink {
public:
    Sink(StagedFiles &files, const std::filesystem::path &path, const Source &left, tw_type type);

    void mark_nan_as_no_data();
    void write(const Rectangle &part, const tw_view &samples);
    /// Writes these heights, lit from the top left, to `staged`, which is to become `path`.
    void draw_relief(const std::filesystem::path &staged, const std::filesystem::path &path,
                     double height_scale);
    void close();

private:
    std::filesystem::path path_;
    GDALDatasetUniquePtr file_;
};

} // namespace tilewright::stereo
