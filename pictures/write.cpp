#include "generators/error.h"
#include "pictures/netpbm.h"
#include "pictures/picture.h"
#include "pictures/tiff.h"
#include "pictures/vips_writer.h"
#include "runtime/names.h"
#include "runtime/program.h"

#include <algorithm>
#include <fmt/format.h>
#include <functional>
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
    bool exact; ///< Reading it back gives the same samples and channels.
    Save save;  ///< Through libvips. Null if it has `create`.
    std::unique_ptr<PictureWriter> (*create)(const tw_view &shape, const fs::path &file) = nullptr;

    [[nodiscard]] bool holds(const tw_view &shape) const {
        return (types.empty() || std::ranges::count(types, shape.type) != 0) &&
               (channels.empty() || std::ranges::count(channels, shape.channels) != 0) &&
               std::max(shape.width, shape.height) <= max_side;
    }
};

/// PNG and TIFF come first: they are what errors suggest.
const std::vector<FileFormat> &formats() {
    constexpr int any_side = runtime::max_extent;
    static const std::vector<FileFormat> all{
        {"PNG",
         {".png"},
         {TW_U8, TW_U16},
         {1, 2, 3, 4},
         1000000,
         true,
         [](const VImage &image, const char *file) {
             // On photographs, this is both quicker and smaller than harder packing with no filter.
             image.pngsave(
                 file, VImage::option()->set("compression", 1)->set("filter", VIPS_FOREIGN_PNG_FILTER_UP));
         }},
        {"TIFF", {".tif", ".tiff"}, {}, {}, any_side, true, nullptr, create_tiff},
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
        {"PGM", {".pgm"}, {TW_U8, TW_U16}, {1}, any_side, true, nullptr, create_netpbm},
        {"PPM", {".ppm"}, {TW_U8, TW_U16}, {3}, any_side, true, nullptr, create_netpbm},
        {"PFM", {".pfm"}, {TW_F32}, {1, 3}, any_side, true, nullptr, create_netpbm}};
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

/// Any format, with errors that name the file.
class Writer : public PictureWriter {
public:
    Writer(const tw_view &shape, fs::path path, const fs::path &file) : path_(std::move(path)) {
        check_writable(path_, shape);
        const FileFormat &format = format_of(path_);
        naming_errors([&] {
            encoder_ = format.create != nullptr ? format.create(shape, file)
                                                : create_with_vips(shape, file, format.save);
        });
    }

    void write(int first, int last, const char *memory) override {
        naming_errors([&] { encoder_->write(first, last, memory); });
    }

private:
    void naming_errors(const std::function<void()> &step) const {
        try {
            step();
        } catch (const vips::VError &) {
            throw Error(fmt::format("cannot write {}: {}", path_.string(), vips_reason()));
        } catch (const Error &error) {
            throw Error(fmt::format("cannot write {}: {}", path_.string(), error.what()));
        }
    }

    fs::path path_;
    std::unique_ptr<PictureWriter> encoder_;
};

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

std::unique_ptr<PictureWriter> create_picture(const tw_view &shape, const fs::path &path,
                                              const fs::path &file) {
    return std::make_unique<Writer>(shape, path, file);
}

void write_picture(const tw_view &view, const fs::path &path, const fs::path &file) {
    Writer(view, path, file).write(0, view.height, static_cast<const char *>(view.data));
}

} // namespace tilewright
