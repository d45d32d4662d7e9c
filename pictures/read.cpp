#include "generators/error.h"
#include "pictures/netpbm.h"
#include "pictures/picture.h"
#include "pictures/storage.h"
#include "pictures/tiff.h"
#include "pictures/vips.h"

#include <algorithm>
#include <fmt/format.h>
#include <functional>
#include <sys/mman.h>
#include <utility>

namespace tilewright {
namespace {

namespace fs = std::filesystem;
using vips::VImage;

/// Decodes on the caller's thread, which so hears of every error. Going back starts the decoder again.
class VipsReader : public PictureReader {
public:
    explicit VipsReader(std::function<VImage()> start) : start_(std::move(start)), image_(start_()) {
        const auto *format = std::ranges::find(vips_formats, image_.format());
        if (format == vips_formats.end()) {
            throw Error("its samples are complex numbers");
        }
        shape = tw_image(nullptr, static_cast<tw_type>(format - vips_formats.begin()), image_.width(),
                         image_.height(), image_.bands());
    }

    [[nodiscard]] int orientation() const { return vips_image_get_orientation(image_.get_image()); }

    void read(int first, int last, char *memory) override {
        constexpr int rows_at_once = 16;
        if (first < next_) {
            image_ = start_();
        }
        const std::unique_ptr<VipsRegion, decltype(&g_object_unref)> region(
            vips_region_new(image_.get_image()), g_object_unref);
        for (int y = first; y < last; ++y) {
            const VipsRect rows{0, y, shape.width, std::min(rows_at_once, last - y)};
            if ((y - first) % rows_at_once == 0 && vips_region_prepare(region.get(), &rows) != 0) {
                throw vips::VError();
            }
            std::copy_n(VIPS_REGION_ADDR(region, 0, y), row_bytes(shape),
                        memory + ((y - first) * row_bytes(shape)));
        }
        next_ = last;
    }

private:
    std::function<VImage()> start_;
    VImage image_;
    int next_ = 0;
};

VImage start_decoder(std::string_view bytes) {
    // libvips hands what it does not know to ImageMagick, which takes even plain text for a picture.
    const char *loader = bytes.empty() ? nullptr : vips_foreign_find_load_buffer(bytes.data(), bytes.size());
    if (loader == nullptr ||
        (std::string_view(loader).find("Magick") != std::string_view::npos && !bytes.starts_with("BM"))) {
        throw Error("its first bytes are those of no known format");
    }
    vips_error_clear();
    const VImage image = VImage::new_from_buffer(
        bytes.data(), bytes.size(), "",
        VImage::option()->set("fail_on", VIPS_FAIL_ON_ERROR)->set("access", VIPS_ACCESS_SEQUENTIAL));
    const VipsInterpretation space = image.interpretation();
    if (image.coding() == VIPS_CODING_RAD) {
        return image.rad2float();
    }
    const bool converts = image.coding() != VIPS_CODING_NONE || space == VIPS_INTERPRETATION_CMYK ||
                          space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABS;
    return converts ? image.colourspace(VIPS_INTERPRETATION_sRGB) : image;
}

/// Any format, upright, with errors that name the file.
class Reader : public PictureReader {
public:
    Reader(fs::path path, Allowance allowance) : path_(std::move(path)), allowance_(std::move(allowance)) {
        load();
        naming_errors([&] { orientation_ = open(); });
        shape = decoder_->shape;
        block_rows = decoder_->block_rows;
        if (constexpr int first_transposed = 5; orientation_ >= first_transposed) {
            std::swap(shape.width, shape.height);
        }
    }

    void read(int first, int last, char *memory) override {
        naming_errors([&] {
            if (orientation_ > 1) {
                turn();
            }
            decoder_->read(first, last, memory);
        });
        rest();
    }

private:
    /// A file is mapped, and a pipe is read to its end.
    void load() {
        is_mapped_ = fs::is_regular_file(path_);
        char *data = nullptr;
        std::size_t size = 0;
        if (GMappedFile *file = is_mapped_ ? g_mapped_file_new(path_.c_str(), 0, nullptr) : nullptr) {
            owner_.reset(file, g_mapped_file_unref);
            bytes_ = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
        } else if (!is_mapped_ && g_file_get_contents(path_.c_str(), &data, &size, nullptr) != 0) {
            owner_.reset(data, g_free);
            bytes_ = {data, size};
        } else {
            throw Error(fmt::format("cannot read {}: {}", path_.string(),
                                    g_strerror(fs::is_directory(path_) ? EISDIR : errno)));
        }
    }

    /// Gives the orientation.
    int open() {
        if (decoder_ = open_netpbm(bytes_); decoder_) {
            return 1;
        }
        if (is_mapped_ && (bytes_.starts_with("II") || bytes_.starts_with("MM"))) {
            if (auto [reader, orientation] = open_plain_tiff(path_, allowance_.threads); reader) {
                decoder_ = std::move(reader);
                return orientation;
            }
        }
        start_vips();
        auto reader = std::make_unique<VipsReader>([bytes = bytes_] { return start_decoder(bytes); });
        const int orientation = reader->orientation();
        decoder_ = std::move(reader);
        return orientation;
    }

    void turn() {
        constexpr int rows_at_once = 1024;
        tw_view view = decoder_->shape;
        stored_ = Storage(packed_bytes(view), allowance_);
        for (int y = 0; y < view.height; y += rows_at_once) {
            decoder_->read(y, std::min(y + rows_at_once, view.height),
                           stored_.data() + (y * row_bytes(view)));
            rest();
        }
        view.data = stored_.data();
        VImage image = vips_image_of(view);
        image.set(VIPS_META_ORIENTATION, std::exchange(orientation_, 1));
        decoder_ = std::make_unique<VipsReader>([image] { return image.autorot(); });
    }

    void rest() const {
        if (is_mapped_) {
            madvise(const_cast<char *>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
        }
        stored_.rest();
    }

    void naming_errors(const std::function<void()> &step) const {
        const auto refusal = [&](const std::string &reason) {
            return Error(fmt::format("cannot read {}: it is damaged or cut short, or not a picture ({})",
                                     path_.string(), reason));
        };
        try {
            step();
        } catch (const vips::VError &) {
            throw refusal(vips_reason());
        } catch (const Error &error) {
            throw refusal(error.what());
        }
    }

    fs::path path_;
    Allowance allowance_;
    int orientation_ = 1; ///< Of what the decoder gives, as in EXIF.
    bool is_mapped_ = false;
    std::shared_ptr<void> owner_;
    std::string_view bytes_;
    Storage stored_; ///< The rows of a picture that is not stored upright.
    std::unique_ptr<PictureReader> decoder_;
};

} // namespace

Picture Picture::allocate(const tw_view &shape) {
    const std::shared_ptr<void> memory(operator new(packed_bytes(shape)),
                                       [](void *data) { operator delete(data); });
    return {tw_image(memory.get(), shape.type, shape.width, shape.height, shape.channels), memory};
}

std::unique_ptr<PictureReader> open_picture(const fs::path &path, const Allowance &allowance) {
    return std::make_unique<Reader>(path, allowance);
}

Picture read_picture(const fs::path &path, int threads) {
    Reader reader(path, {.bytes = INT64_MAX, .threads = threads});
    Picture picture = Picture::allocate(reader.shape);
    reader.read(0, reader.shape.height, static_cast<char *>(picture.view.data));
    return picture;
}

} // namespace tilewright
