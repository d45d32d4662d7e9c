// Picture files, through libvips and libtiff.
#pragma once

#include "pictures/rows.h"

namespace tilewright {

/// A whole, packed image and the memory behind it.
struct Picture {
    tw_view view{};
    std::shared_ptr<void> memory;

    /// Uninitialised memory for the type, channels and size of `shape`.
    static Picture allocate(const tw_view &shape);
};

/// Decodes the first page as gray or RGB, with alpha if it has any, and upright. Samples keep their depth.
/// Throws Error if the file is missing, damaged or no picture.
Picture read_picture(const std::filesystem::path &path, int threads = 1);
/// The same, as rows are asked for.
std::unique_ptr<PictureReader> open_picture(const std::filesystem::path &path, const Allowance &allowance);

/// Whether the suffix of `path` names a format that we write.
bool is_picture_name(const std::filesystem::path &path);

/// Throws UsageError unless the suffix of `path` names a format that we write.
void check_writable(const std::filesystem::path &path);
/// The same, and that the format holds the samples of `shape` as they are.
void check_writable(const std::filesystem::path &path, const tw_view &shape);

/// Encodes `view`, which is whole and packed, into `file` in the format that the suffix of `path` names.
void write_picture(const tw_view &view, const std::filesystem::path &path, const std::filesystem::path &file);
/// The same, as rows come.
std::unique_ptr<PictureWriter> create_picture(const tw_view &shape, const std::filesystem::path &path,
                                              const std::filesystem::path &file);

inline constexpr PictureFiles picture_files{open_picture, create_picture};

/// The suffix for a result made from the file `source`: its own if that format is exact and holds `shape`,
/// and otherwise that of PNG or TIFF.
std::string lossless_suffix(const std::filesystem::path &source, const tw_view &shape);

} // namespace tilewright
