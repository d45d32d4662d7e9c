// The median of bytes in time that does not grow with the window, after Perreault and Hebert (2007).
//
// Each column has a histogram that slides down, and the window's slides along the row. Both have a coarse
// level for a byte's high half and, under each of its bins, a fine one. The window's fine levels are brought
// up to date only when the median falls in them. Counts are cumulative, so a search is a compare across 16
// bins.
#include "runtime/call.h"
#include "runtime/hooks.h"

#include <algorithm>
#include <cstring>

namespace tilewright::runtime {
namespace {

using Index = std::int64_t;
constexpr int bins = 16;

struct Job {
    const Buffer &image, &medians;
    Index size, strips, tile_width, tiles;
};

template <typename Count>
class Histograms {
public:
    static int task(Call *call, int number, void *closure) {
        const auto &job = *static_cast<const Job *>(closure);
        const auto [width, height, channels] = job.medians.extent;
        const Index left = number % job.tiles * job.tile_width;
        const Index strip = number / job.tiles % job.strips;
        const Index columns = std::min(job.tile_width, width - left);
        auto *memory = call->allocate<Level>((bins + 1) * (columns + job.size - 1));
        if (memory == nullptr) {
            return TW_OUT_OF_MEMORY;
        }
        Histograms(job, memory, columns)
            .run(left, height * strip / job.strips, height * (strip + 1) / job.strips,
                 number / job.tiles / job.strips);
        return tw_rt2_release(call, memory);
    }

private:
    using Level = std::array<Count, bins>;

    Histograms(const Job &job, Level *memory, Index columns)
        : job_(job), columns_(columns), span_(columns + job.size - 1), coarse_(memory),
          fine_(memory + span_) {}

    static void add(Level &to, const Level &gained, const Level &lost = {}) {
        Level sum;
        for (int i = 0; i < bins; ++i) {
            sum[i] = to[i] + gained[i] - lost[i];
        }
        to = sum;
    }

    /// The bin in which the sample of `rank` lies.
    static int find(const Level &level, Count rank) {
        Count below = 0;
        for (const Count count : level) {
            below += count <= rank ? 1 : 0;
        }
        return below;
    }

    template <bool Gain>
    void count_row(const std::uint8_t *row) {
        // What one sample in each bin adds to a level.
        static constexpr auto steps = [] {
            std::array<Level, bins> all{};
            for (int bin = 0; bin < bins; ++bin) {
                std::fill(all[bin].begin() + bin, all[bin].end(), Gain ? 1 : -1);
            }
            return all;
        }();
        for (Index x = 0; x < span_; ++x) {
            const int sample = row[x];
            add(coarse_[x], steps[sample / bins]);
            add(fine_[(sample / bins * span_) + x], steps[sample % bins]);
        }
    }

    void run(Index left, Index top, Index bottom, Index channel) {
        std::fill_n(coarse_, (bins + 1) * span_, Level{});
        const auto row = [&](Index y) { return job_.image.template row<std::uint8_t>(y, channel) + left; };
        for (Index y = top; y < top + job_.size - 1; ++y) {
            count_row<true>(row(y));
        }
        for (Index y = top; y < bottom; ++y) {
            count_row<true>(row(y + job_.size - 1));
            slide(job_.medians.template row<std::uint8_t>(y, channel) + left);
            count_row<false>(row(y));
        }
    }

    void slide(std::uint8_t *medians) const {
        const Index size = job_.size;
        const auto rank = static_cast<Count>(size * size / 2);
        Level coarse{};
        std::array<Level, bins> fine{};
        std::array<Index, bins> updated_at{};
        updated_at.fill(-size);
        for (Index x = 0; x < size - 1; ++x) {
            add(coarse, coarse_[x]);
        }
        for (Index x = 0; x < columns_; ++x) {
            add(coarse, coarse_[x + size - 1], x > 0 ? coarse_[x - 1] : Level{});
            const int high = find(coarse, rank);
            const Level *columns = fine_ + (high * span_);
            Level level = fine[high];
            if (2 * (x - updated_at[high]) >= size) {
                level = {};
                std::for_each(columns + x, columns + x + size,
                              [&](const Level &column) { add(level, column); });
            } else {
                for (Index at = updated_at[high]; at < x; ++at) {
                    add(level, columns[at + size], columns[at]);
                }
            }
            fine[high] = level;
            updated_at[high] = x;
            medians[x] = static_cast<std::uint8_t>((high * bins) +
                                                   find(level, rank - (high > 0 ? coarse[high - 1] : 0)));
        }
    }

    const Job &job_;
    Index columns_, span_;
    Level *coarse_, *fine_;
};

} // namespace

int tw_rt2_median_of_bytes(Call *call, const Buffer *image, int size, const Buffer *medians) {
    constexpr double cycles_per_sample = 30;
    const auto [width, height, channels] = medians->extent;
    const Index threads =
        tw_rt2_threads(call, cycles_per_sample * static_cast<double>(width * height * channels));
    // A tile's histograms stay within a core's own cache, unless the window is wider still.
    const Index tile_width = std::max<Index>(512, Index{4} * size);
    Job job{.image = *image,
            .medians = *medians,
            .size = size,
            .strips = std::min(threads, height),
            .tile_width = tile_width,
            .tiles = (width + tile_width - 1) / tile_width};
    return tw_rt2_parallel_for(
        call, size <= 255 ? Histograms<std::uint16_t>::task : Histograms<std::uint32_t>::task, 0,
        static_cast<int>(job.tiles * job.strips * channels), &job);
}

} // namespace tilewright::runtime
