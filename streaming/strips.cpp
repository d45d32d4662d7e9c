#include "streaming/strips.h"

#include "pictures/storage.h"
#include "streaming/seams.h"

#include <algorithm>
#include <cstring>
#include <future>

namespace tilewright {
namespace {

/// The rows of an input that are at hand. Those that the next strip needs too are not read again.
class Window {
public:
    Window(std::shared_ptr<PictureReader> reader, const Allowance &allowance)
        : reader_(std::move(reader)), allowance_(allowance), row_(row_bytes(reader_->shape)) {}

    /// Gives `view` its data.
    void cover(tw_view &view) {
        if (view.y < first_ || view.y + view.height > last_) {
            const std::int64_t block = reader_->block_rows;
            slide(view.y, std::min<std::int64_t>((view.y + view.height + block - 1) / block * block,
                                                 reader_->shape.height));
        }
        view.data = rows_.data() + ((view.y - first_) * row_) + (view.x * (row_ / reader_->shape.width));
        view.row_stride = row_;
    }

    void rest() const { rows_.rest(); }

private:
    void slide(int first, int last) {
        const Storage old = rows_;
        const std::int64_t block = reader_->block_rows;
        if ((last - first) * row_ > rows_.size() || (last - first + block) * row_ * 4 < rows_.size()) {
            rows_ = Storage(std::min<std::int64_t>(last - first + block, reader_->shape.height) * row_,
                            allowance_);
        }
        int next = first;
        if (first >= first_ && first < last_) {
            std::memmove(rows_.data(), old.data() + ((first - first_) * row_), (last_ - first) * row_);
            next = last_;
        }
        // A wrapped border makes a window as tall as the image.
        const std::int64_t step = (allowance_.bytes / 4 / row_ / block * block) + block;
        for (; next < last; next += step) {
            rest();
            reader_->read(next, std::min<std::int64_t>(next + step, last),
                          rows_.data() + ((next - first) * row_));
        }
        first_ = first;
        last_ = last;
    }

    std::shared_ptr<PictureReader> reader_;
    const Allowance &allowance_;
    std::int64_t row_;
    Storage rows_;
    int first_ = 0, last_ = 0;
};

class Streamer {
public:
    Streamer(const Tiling &tiling, std::span<const std::shared_ptr<PictureReader>> readers,
             const tw_context &context, std::int64_t strip_bytes, const Allowance &allowance,
             const Progress &progress)
        : tiling_(tiling), context_(context), strip_bytes_(strip_bytes), allowance_(allowance),
          progress_(progress), inputs_(tiling.inputs().size()) {
        for (const auto &reader : readers) {
            windows_.emplace_back(reader, allowance);
        }
    }

    void find_edges(int pass) {
        const tw_view &shape = tiling_.outputs(pass)[0];
        const Storage planes(2 * packed_bytes(shape), allowance_);
        std::vector<std::array<tw_view, 2>> tiles;
        std::vector<Contacts> contacts;
        for_each_strip(pass, [&](std::vector<tw_view> &views) {
            tw_view &strong = views[inputs_];
            tw_view &weak = views[inputs_ + 1];
            strong.data = planes.data() + (strong.y * row_bytes(shape));
            weak.data = static_cast<char *>(strong.data) + packed_bytes(shape);
            tiling_.run(pass, views, context_);
            contacts.push_back(settle_tile(strong, weak, context_.threads));
            tiles.push_back({strong, weak});
            planes.rest();
        });
        for (std::size_t i = 0; const Contacts &seeds : join_tiles(contacts)) {
            const auto &[strong, weak] = tiles[i++];
            finish_tile(strong, weak, seeds);
            planes.rest();
        }
        edges_.push_back(planes);
    }

    /// One strip is written while the next is computed.
    void write_results(std::span<const std::unique_ptr<PictureWriter>> writers) {
        const int pass = tiling_.passes() - 1;
        std::vector<Storage> filling(writers.size());
        std::vector<Storage> leaving(writers.size());
        std::future<void> written = std::async(std::launch::deferred, [] {});
        for_each_strip(pass, [&](std::vector<tw_view> &views) {
            const std::span results = std::span(views).subspan(inputs_);
            for (std::size_t i = 0; i < results.size(); ++i) {
                if (packed_bytes(results[i]) > filling[i].size()) {
                    filling[i] =
                        Storage(packed_bytes(results[i]) + row_bytes(results[i]), {.bytes = INT64_MAX});
                }
                results[i].data = filling[i].data();
            }
            tiling_.run(pass, views, context_);
            written.get();
            std::swap(filling, leaving);
            const bool is_last = results[0].y + results[0].height == results[0].image_height;
            written =
                std::async(allowance_.threads > 1 && !is_last ? std::launch::async : std::launch::deferred,
                           [writers, strips = std::vector(results.begin(), results.end())] {
                               for (std::size_t i = 0; const tw_view &strip : strips) {
                                   if (PictureWriter &writer = *writers[i++]; strip.height > 0) {
                                       writer.write(strip.y, strip.y + strip.height,
                                                    static_cast<const char *>(strip.data));
                                   }
                               }
                           });
        });
        written.get();
    }

private:
    /// `compute` gets views whose inputs have their data.
    void for_each_strip(int pass, const std::function<void(std::vector<tw_view> &)> &compute) {
        const tw_view &shape = tiling_.outputs(pass)[0];
        for (const Rectangle &strip : tiling_.strips(pass, {0, 0, shape.width, shape.height}, strip_bytes_)) {
            progress_((pass + (static_cast<double>(strip.top) / shape.height)) / tiling_.passes());
            std::vector<tw_view> views = tiling_.views(pass, strip);
            for (std::size_t i = 0; i < windows_.size() + edges_.size(); ++i) {
                tw_view &view = views[i];
                if (view.height > 0 && i < windows_.size()) {
                    windows_[i].cover(view);
                } else if (view.height > 0) {
                    view.row_stride = view.image_width;
                    view.data = edges_[i - windows_.size()].data() + (view.y * view.row_stride) + view.x;
                }
            }
            compute(views);
            std::ranges::for_each(windows_, &Window::rest);
            std::ranges::for_each(edges_, &Storage::rest);
        }
    }

    const Tiling &tiling_;
    const tw_context &context_;
    std::int64_t strip_bytes_;
    const Allowance &allowance_;
    const Progress &progress_;
    std::size_t inputs_;
    std::vector<Window> windows_;
    std::vector<Storage> edges_; ///< Of each pass so far.
};

} // namespace

void run_in_strips(const Tiling &tiling, std::span<const std::shared_ptr<PictureReader>> readers,
                   std::span<const std::unique_ptr<PictureWriter>> writers, const tw_context &context,
                   std::int64_t strip_bytes, const Allowance &allowance, const Progress &progress) {
    Streamer streamer(tiling, readers, context, strip_bytes, allowance, progress);
    for (int pass = 0; pass + 1 < tiling.passes(); ++pass) {
        streamer.find_edges(pass);
    }
    streamer.write_results(writers);
    progress(1);
}

} // namespace tilewright
