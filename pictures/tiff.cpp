#include "pictures/tiff.h"

#include "generators/error.h"
#include "runtime/names.h"
#include "runtime/program.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <future>
#include <tiffio.h>
#include <vector>

namespace tilewright {
namespace {

namespace fs = std::filesystem;

/// Indexed by the sample format.
constexpr std::string_view kinds = "?uif?";

class File {
public:
    File(const fs::path &path, const char *mode) {
        const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                       TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_reason, reason_.get());
        TIFFOpenOptionsSetWarningHandlerExtR(
            options.get(), [](TIFF *, void *, const char *, const char *, va_list) { return 1; }, nullptr);
        tiff_.reset(TIFFOpenExt(path.c_str(), mode, options.get()));
    }

    [[nodiscard]] TIFF *get() const { return tiff_.get(); }

    template <typename T>
    [[nodiscard]] T field(std::uint32_t tag, T otherwise) const {
        TIFFGetField(get(), tag, &otherwise);
        return otherwise;
    }

    void check(bool succeeded) const {
        if (!succeeded) {
            throw Error(reason_->front() != '\0' ? reason_->data() : "a tile or strip is incomplete");
        }
    }

private:
    using Reason = std::array<char, 200>;

    static int keep_reason(TIFF * /*file*/, void *reason, const char * /*module*/, const char *format,
                           va_list values) {
        (void)std::vsnprintf(static_cast<Reason *>(reason)->data(), sizeof(Reason), format, values);
        return 1;
    }

    std::unique_ptr<Reason> reason_ = std::make_unique<Reason>();
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// Mapping the file would make all of it resident.
constexpr const char *unmapped = "rm";

class Reader : public PictureReader {
public:
    Reader(fs::path path, File opened, const tw_view &view, int threads) : path_(std::move(path)) {
        const File &file = files_.emplace_back(std::move(opened));
        shape = view;
        tiled_ = TIFFIsTiled(file.get()) != 0;
        planes_ =
            file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE ? view.channels : 1;
        block_columns_ = file.field<std::uint32_t>(TIFFTAG_TILEWIDTH, view.width);
        block_rows = static_cast<int>(std::clamp<std::uint32_t>(
            file.field(tiled_ ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, ~0U), 1, view.height));
        constexpr std::int64_t bytes_for_a_thread = 1 << 18;
        threads_ = std::clamp<std::int64_t>(packed_bytes(view) / bytes_for_a_thread, 1, threads);
    }

    void read(int first, int last, char *memory) override {
        const std::int64_t across = (shape.width + block_columns_ - 1) / block_columns_;
        const std::int64_t end = (((last - 1) / block_rows) + 1) * across;
        std::atomic<std::int64_t> next = first / block_rows * across;
        const auto work = [&](const File &file) {
            file.check(file.get() != nullptr);
            const std::unique_ptr<void, decltype(&_TIFFfree)> block(
                _TIFFmalloc(tiled_ ? TIFFTileSize(file.get()) : TIFFStripSize(file.get())), _TIFFfree);
            file.check(block != nullptr);
            for (std::int64_t i = next++; i < end; i = next++) {
                read_block(file, static_cast<char *>(block.get()), i % across * block_columns_,
                           i / across * block_rows, {first, last, memory});
            }
        };
        while (std::ssize(files_) < threads_) {
            files_.emplace_back(path_, unmapped);
        }
        std::vector<std::future<void>> helpers;
        for (std::int64_t i = 1; i < threads_; ++i) {
            helpers.push_back(std::async(std::launch::async, work, std::cref(files_[i])));
        }
        work(files_[0]);
        std::ranges::for_each(helpers, &std::future<void>::get);
    }

private:
    struct Rows {
        std::int64_t first, last;
        char *memory;
    };

    /// One tile or strip of every plane.
    void read_block(const File &file, char *block, std::int64_t left, std::int64_t top,
                    const Rows &rows) const {
        const std::int64_t pixel = row_bytes(shape) / shape.width;
        const std::int64_t stored = pixel / planes_;
        const std::int64_t columns = std::min(block_columns_, shape.width - left);
        const std::int64_t bottom = std::min(top + block_rows, rows.last);
        for (int plane = 0; plane < planes_; ++plane) {
            const tmsize_t bytes =
                tiled_ ? TIFFReadEncodedTile(file.get(), TIFFComputeTile(file.get(), left, top, 0, plane),
                                             block, TIFFTileSize(file.get()))
                       : TIFFReadEncodedStrip(file.get(), TIFFComputeStrip(file.get(), top, plane), block,
                                              TIFFStripSize(file.get()));
            file.check(bytes >= (bottom - top) * block_columns_ * stored);
            for (std::int64_t y = std::max(top, rows.first); y < bottom; ++y) {
                const char *from = block + ((y - top) * block_columns_ * stored);
                char *to =
                    rows.memory + ((((y - rows.first) * shape.width) + left) * pixel) + (plane * stored);
                if (planes_ == 1) {
                    std::memcpy(to, from, columns * pixel);
                    continue;
                }
                for (std::int64_t x = 0; x < columns; ++x) {
                    std::memcpy(to + (x * pixel), from + (x * stored), stored);
                }
            }
        }
    }

    fs::path path_;
    std::vector<File> files_; ///< One for each thread.
    bool tiled_;
    int planes_;
    std::int64_t block_columns_, threads_;
};

/// Uncompressed strips, which every reader can enter at any row.
class Writer : public PictureWriter {
public:
    Writer(const tw_view &shape, const fs::path &path)
        : shape_(shape), file_(path, packed_bytes(shape) > (1LL << 31) ? "w8" : "w"),
          strip_rows_(std::clamp<std::int64_t>((1 << 20) / row_bytes(shape), 1, shape.height)) {
        file_.check(file_.get() != nullptr);
        const int colours = shape.channels < 3 ? 1 : 3;
        const std::vector<std::uint16_t> extra(
            shape.channels - colours, shape.channels <= 4 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
        const auto set = [&](std::uint32_t tag, auto... values) {
            file_.check(TIFFSetField(file_.get(), tag, values...) != 0);
        };
        set(TIFFTAG_IMAGEWIDTH, shape.width);
        set(TIFFTAG_IMAGELENGTH, shape.height);
        set(TIFFTAG_SAMPLESPERPIXEL, shape.channels);
        set(TIFFTAG_BITSPERSAMPLE, 8 * tw_type_size(shape.type));
        set(TIFFTAG_SAMPLEFORMAT, static_cast<int>(kinds.find(type_name(shape.type)[0])));
        set(TIFFTAG_PHOTOMETRIC, colours == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
        set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
        set(TIFFTAG_ROWSPERSTRIP, static_cast<int>(strip_rows_));
        if (!extra.empty()) {
            set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extra.size()), extra.data());
        }
    }

    void write(int first, int last, const char *memory) override {
        // A raw write adds to the strip that is in progress.
        for (std::int64_t y = first; y < last;) {
            const std::int64_t rows = std::min(strip_rows_ - (y % strip_rows_), last - y);
            char *from = const_cast<char *>(memory) + ((y - first) * row_bytes(shape_));
            check(TIFFWriteRawStrip(file_.get(), y / strip_rows_, from, rows * row_bytes(shape_)) >= 0);
            y += rows;
        }
        check(last < shape_.height || TIFFFlush(file_.get()) != 0);
    }

private:
    /// libtiff's own message leaves out the cause.
    static void check(bool succeeded) {
        if (!succeeded) {
            throw Error(std::generic_category().message(errno));
        }
    }

    tw_view shape_;
    File file_;
    std::int64_t strip_rows_;
};

tw_type sample_type(const File &file) {
    const std::size_t kind = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const std::string name = fmt::format("{}{}", kinds[std::min(kind, kinds.size() - 1)],
                                         file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1));
    const auto *type = std::ranges::find(type_names, name);
    return type == type_names.end() ? TW_NO_TYPE : static_cast<tw_type>(type - type_names.begin());
}

/// It divides by alpha, knows JPEG's warnings from its errors, and reads a huge strip line by line.
bool is_better_left_to_vips(const File &file) {
    constexpr tmsize_t huge_strip = 32 << 20;
    std::uint16_t count = 0;
    const std::uint16_t *extra = nullptr;
    TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &extra);
    const auto compression = file.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    return std::count(extra, extra + count, EXTRASAMPLE_ASSOCALPHA) != 0 || compression == COMPRESSION_JPEG ||
           compression == COMPRESSION_OJPEG || TIFFIsCODECConfigured(compression) == 0 ||
           (TIFFIsTiled(file.get()) == 0 && TIFFStripSize(file.get()) > huge_strip);
}

} // namespace

PlainTiff open_plain_tiff(const fs::path &path, int threads) {
    File file(path, unmapped);
    if (file.get() == nullptr || sample_type(file) == TW_NO_TYPE) {
        return {};
    }
    constexpr std::uint16_t unnamed = 0xFFFF;
    const std::uint16_t photometric = file.field(TIFFTAG_PHOTOMETRIC, unnamed);
    const bool plain = photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB;
    const bool tiled_planes = file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE &&
                              TIFFIsTiled(file.get()) != 0;
    if (photometric != unnamed && (!plain || (!tiled_planes && is_better_left_to_vips(file)))) {
        return {};
    }
    const std::uint32_t width = file.field(TIFFTAG_IMAGEWIDTH, 0U);
    const std::uint32_t height = file.field(TIFFTAG_IMAGELENGTH, 0U);
    const int channels = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
    if (std::min(width, height) < 1 || std::max(width, height) > runtime::max_extent ||
        std::int64_t{width} * channels > 4L * runtime::max_extent) {
        throw Error(
            fmt::format("it is {}x{} with {} channels; a side may be from 1 to 2^28, and a row 2^30 samples",
                        width, height, channels));
    }
    const tw_view shape =
        tw_image(nullptr, sample_type(file), static_cast<int>(width), static_cast<int>(height), channels);
    const int orientation = file.field<std::uint16_t>(TIFFTAG_ORIENTATION, 1);
    return {std::make_unique<Reader>(path, std::move(file), shape, threads), orientation};
}

std::unique_ptr<PictureWriter> create_tiff(const tw_view &shape, const fs::path &file) {
    return std::make_unique<Writer>(shape, file);
}

} // namespace tilewright
