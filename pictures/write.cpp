#include "generators/error.h"
#include "pictures/netpbm.h"
#include "pictures/vips.h"
#include "runtime/names.h"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <vector>

namespace tilewright {
namespace {

namespace fs = std::filesystem;
using vips::VImage;

struct FileFormat {
    const char *name;
    std::vector<std::string> suffixes;
    std::vector<tw_type> types; ///< Empty: any.
    std::vector<int> channels;  ///< Empty: any.
    int max_side;
    bool exact;                                     ///< Reading it back gives the same samples and channels.
    void (*save)(const VImage &, const char *file); ///< Null for the Netpbm formats.

    [[nodiscard]] bool holds(const tw_view &shape) const {
        return (types.empty() || std::ranges::count(types, shape.type) != 0) &&
               (channels.empty() || std::ranges::count(channels, shape.channels) != 0) &&
               std::max(shape.width, shape.height) <= max_side;
    }
};

void save_tiff(const VImage &image, const char *file) {
    const bool big = VIPS_IMAGE_SIZEOF_IMAGE(image.get_image()) > (1ULL << 31);
    image.tiffsave(file, VImage::option()->set("bigtiff", big));
}

/// PNG and TIFF come first: they are what errors suggest.
const std::vector<FileFormat> &formats() {
    constexpr int any_side = VIPS_MAX_COORD;
    static const std::vector<FileFormat> all{
        {"PNG",
         {".png"},
         {TW_U8, TW_U16},
         {1, 2, 3, 4},
         1000000,
         true,
         [](const VImage &image, const char *file) {
             image.pngsave(file, VImage::option()->set("compression", 3));
         }},
        {"TIFF", {".tif", ".tiff"}, {}, {}, any_side, true, save_tiff},
        {"JPEG",
         {".jpg", ".jpeg"},
         {TW_U8},
         {1, 3},
         65500,
         false,
         [](const VImage &image, const char *file) { image.jpegsave(file, VImage::option()->set("Q", 95)); }},
        {"WebP",
         {".webp"},
         {TW_U8},
         {1, 3, 4},
         16383,
         false,
         [](const VImage &image, const char *file) {
             image.webpsave(file, VImage::option()->set("lossless", true));
         }},
        {"BMP",
         {".bmp"},
         {TW_U8},
         {1, 3},
         16000,
         false,
         [](const VImage &image, const char *file) {
             image.magicksave(file, VImage::option()->set("format", "bmp"));
         }},
        {"PGM", {".pgm"}, {TW_U8, TW_U16}, {1}, any_side, true, nullptr},
        {"PPM", {".ppm"}, {TW_U8, TW_U16}, {3}, any_side, true, nullptr},
        {"PFM", {".pfm"}, {TW_F32}, {1, 3}, any_side, true, nullptr}};
    return all;
}

const FileFormat *find_format(const fs::path &path) {
    const auto found = std::ranges::find_if(formats(), [&](const FileFormat &format) {
        return std::ranges::any_of(format.suffixes, [&](const std::string &suffix) {
            return g_ascii_strcasecmp(suffix.c_str(), path.extension().c_str()) == 0;
        });
    });
    return found == formats().end() ? nullptr : &*found;
}

const FileFormat &format_of(const fs::path &path) {
    if (const FileFormat *format = find_format(path)) {
        return *format;
    }
    std::vector<std::string> suffixes;
    std::ranges::transform(formats(), std::back_inserter(suffixes),
                           [](const auto &format) { return format.suffixes[0]; });
    throw UsageError(fmt::format("cannot tell a format from the name {}; end it with one of {}",
                                 path.string(), fmt::join(suffixes, " ")));
}

VipsInterpretation interpretation(const tw_view &view) {
    if (view.channels > 4) {
        return VIPS_INTERPRETATION_MULTIBAND;
    }
    if (view.type == TW_U16) {
        return view.channels < 3 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16;
    }
    return view.channels < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
}

} // namespace

bool is_picture_name(const fs::path &path) {
    return find_format(path) != nullptr;
}

void check_writable(const fs::path &path) {
    format_of(path);
}

void check_writable(const fs::path &path, const tw_view &shape) {
    if (const FileFormat &format = format_of(path); !format.holds(shape)) {
        const bool type_fits = std::ranges::count(format.types, shape.type) != 0;
        throw UsageError(
            fmt::format("cannot write {}: the result is {}x{} {} with {} channel{}, which {} does not hold; "
                        "write {} instead{}",
                        path.string(), shape.width, shape.height, type_name(shape.type), shape.channels,
                        shape.channels == 1 ? "" : "s", format.name,
                        formats()[0].holds(shape) ? "PNG (.png)" : "TIFF (.tif)",
                        type_fits ? "" : ", or cast it, as in ... | u8"));
    }
}

std::string lossless_suffix(const fs::path &source, const tw_view &shape) {
    const FileFormat *own = find_format(source);
    if (own != nullptr && own->exact && own->holds(shape)) {
        return source.extension();
    }
    return formats()[formats()[0].holds(shape) ? 0 : 1].suffixes[0];
}

void write_picture(const tw_view &view, const fs::path &path, const fs::path &file) {
    check_writable(path, view);
    if (format_of(path).save == nullptr) {
        std::ofstream stream(file, std::ios::binary);
        write_netpbm(view, stream);
        if (stream.close(); !stream) {
            throw Error(fmt::format("cannot write {}: {}", path.string(), g_strerror(errno)));
        }
        return;
    }
    start_vips();
    try {
        const std::size_t bytes =
            std::size_t{1} * view.width * view.height * view.channels * tw_type_size(view.type);
        const VImage image = VImage::new_from_memory(view.data, bytes, view.width, view.height, view.channels,
                                                     vips_formats[view.type]);
        format_of(path).save(image.copy(VImage::option()->set("interpretation", interpretation(view))),
                             file.c_str());
    } catch (const vips::VError &) {
        throw Error(fmt::format("cannot write {}: {}", path.string(), vips_reason()));
    }
}

} // namespace tilewright
