#include "pictures/vips_writer.h"

#include <condition_variable>
#include <future>

namespace tilewright {
namespace {

using vips::VImage;

/// libvips pulls rows, so its encoder runs on a thread of its own, and `write` lends it each strip.
class VipsWriter : public PictureWriter {
public:
    VipsWriter(const tw_view &shape, std::filesystem::path file, Save save)
        : shape_(shape), file_(std::move(file)), save_(save) {}
    VipsWriter(const VipsWriter &) = delete;
    VipsWriter &operator=(const VipsWriter &) = delete;
    ~VipsWriter() override { close(); }

    void write(int first, int last, const char *memory) override {
        shape_.data = const_cast<char *>(memory);
        if (last - first == shape_.height) {
            save_(vips_image_of(shape_), file_.c_str());
            return;
        }
        if (first == 0) {
            encoder_ = std::async(std::launch::async, [this, image = image_to_come()] {
                const std::shared_ptr<void> closer(nullptr, [this](void *) { close(); });
                save_(image, file_.c_str());
            });
        }
        std::unique_lock lock(mutex_);
        strip_ = memory;
        first_ = first;
        last_ = last;
        changed_.notify_all();
        changed_.wait(lock, [&] { return next_ == last_ || is_closed_; });
        if (is_closed_ || last == shape_.height) {
            lock.unlock();
            encoder_.get();
        }
    }

private:
    void close() {
        const std::scoped_lock lock(mutex_);
        is_closed_ = true;
        changed_.notify_all();
    }

    /// Its rows are asked for once each, in order and at full width.
    VImage image_to_come() {
        const VImage like = vips_image_of(shape_);
        const VImage image(vips_image_new());
        vips_image_init_fields(image.get_image(), like.width(), like.height(), like.bands(), like.format(),
                               VIPS_CODING_NONE, like.interpretation(), like.xres(), like.yres());
        const auto generate = [](VipsRegion *region, void *, void *self, void *, gboolean *) {
            return static_cast<VipsWriter *>(self)->fill(region) ? 0 : -1;
        };
        if (vips_image_pipelinev(image.get_image(), VIPS_DEMAND_STYLE_THINSTRIP, nullptr) != 0 ||
            vips_image_generate(image.get_image(), nullptr, generate, nullptr, this, nullptr) != 0) {
            throw vips::VError();
        }
        constexpr int rows_at_once = 16;
        return image.sequential(VImage::option()->set("tile_height", rows_at_once));
    }

    bool fill(VipsRegion *region) {
        std::unique_lock lock(mutex_);
        for (int y = region->valid.top; y < VIPS_RECT_BOTTOM(&region->valid); ++y) {
            changed_.wait(lock, [&] { return next_ < last_ || is_closed_; });
            if (is_closed_ || y != next_) {
                vips_error("tilewright", "%s", "the encoder asked for a row that is not at hand");
                return false;
            }
            std::copy_n(strip_ + ((y - first_) * row_bytes(shape_)), row_bytes(shape_),
                        VIPS_REGION_ADDR(region, 0, y));
            if (++next_ == last_) {
                changed_.notify_all();
            }
        }
        return true;
    }

    tw_view shape_;
    std::filesystem::path file_;
    Save save_;
    std::mutex mutex_;
    std::condition_variable changed_;
    const char *strip_ = nullptr;
    int first_ = 0, next_ = 0, last_ = 0;
    bool is_closed_ = false;
    std::future<void> encoder_; ///< Last, so that the thread ends before the rest goes.
};

} // namespace

std::unique_ptr<PictureWriter> create_with_vips(const tw_view &shape, const std::filesystem::path &file,
                                                Save save) {
    return std::make_unique<VipsWriter>(shape, file, save);
}

} // namespace tilewright
