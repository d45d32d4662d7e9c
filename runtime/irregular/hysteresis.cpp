// Canny's hysteresis on bit planes: keep the weak pixels that are 8-connected to a strong one.
//
// Threads first settle a band of rows each, with a few vector sweeps and then a flood from a stack of words.
// One thread then floods from the seams between the bands, across the whole image. The sweeps are a fixed
// number, and a word enters the stack only when it gains a pixel, so the time is linear whatever the picture.
#include "runtime/call.h"
#include "runtime/hooks.h"

#include <algorithm>
#include <cstring>
#include <immintrin.h>

namespace tilewright::runtime {
namespace {

using Word = std::uint64_t;
using Index = std::int64_t;

// Vectors go by reference, since their calling convention differs between the instruction sets. Each set's
// entry point has all that it calls flattened into it.
using Words2 [[gnu::vector_size(16)]] = Word;
using Words4 [[gnu::vector_size(32)]] = Word;
using Words8 [[gnu::vector_size(64)]] = Word;

bool any(const Word &bits) {
    return bits != 0;
}
bool any(const Words2 &bits) {
    return (bits[0] | bits[1]) != 0;
}
[[gnu::target("avx2")]] bool any(const Words4 &bits) {
    return _mm256_testz_si256(reinterpret_cast<__m256i>(bits), reinterpret_cast<__m256i>(bits)) == 0;
}
[[gnu::target("avx512f")]] bool any(const Words8 &bits) {
    return _mm512_test_epi64_mask(reinterpret_cast<__m512i>(bits), reinterpret_cast<__m512i>(bits)) != 0;
}

/// Two planes, each one long string of bits. Every row ends in at least one zero and a zero row lies above
/// and below the image, so that the neighbours of any word can be read with no test.
struct Planes {
    Word *edges; ///< Starts as the strong pixels and grows.
    Word *weak;  ///< Includes the strong pixels.
    bool *stacked;
    Index *stack; ///< A band uses the slots of its own words.
    Index pitch;
};

/// Grows the edges within the words from `begin` up to `end`, and reads one row beyond them.
template <typename Vector>
class Grower {
public:
    Grower(const Planes &planes, Index begin, Index end)
        : p_(planes), begin_(begin), end_(end), top_(planes.stack + begin) {}

    /// Sweeps down and up, for as long as that gains pixels in enough places to be quicker than the flood.
    void sweep() {
        constexpr int most_sweeps = 6;
        const Index vectors = (end_ - begin_) / lanes;
        Index gains = vectors;
        for (int pass = 0; pass < most_sweeps && gains * 8 > vectors; ++pass) {
            const Index direction = pass % 2 == 0 ? 1 : -1;
            Index i = direction > 0 ? begin_ : end_ - lanes;
            gains = 0;
            for (Index left = vectors; left > 0; --left, i += direction * lanes) {
                gains += grow_from_row(i, i - (direction * p_.pitch)) ? 1 : 0;
            }
        }
    }

    /// Floods from every word, from `first` up to `last`, that has a weak pixel beside an edge.
    void flood_from(Index first, Index last) {
        Index i = first;
        for (Vector seeds; i + lanes <= last; i += lanes) {
            if (find_seeds(i, seeds)) {
                for (int lane = 0; lane < lanes; ++lane) {
                    grow(i + lane, seeds[lane]);
                }
                drain();
            }
        }
        for (Word seeds = 0; i < last; ++i) {
            if (find_seeds(i, seeds)) {
                grow(i, seeds);
                drain();
            }
        }
    }

private:
    static constexpr int lanes = sizeof(Vector) / sizeof(Word);

    template <typename T>
    static void load(T &value, const Word *from) {
        std::memcpy(&value, from, sizeof value);
    }

    /// Adds the pixels that are at or beside an edge in the words at `i`.
    template <typename T>
    void add_row(Index i, T &near) const {
        T left;
        T middle;
        T right;
        load(left, p_.edges + i - 1);
        load(middle, p_.edges + i);
        load(right, p_.edges + i + 1);
        near |= middle | middle << 1 | middle >> 1 | left >> 63 | right << 63;
    }

    template <typename T>
    bool find_seeds(Index i, T &seeds) const {
        T near{};
        add_row(i - p_.pitch, near);
        add_row(i, near);
        add_row(i + p_.pitch, near);
        T edges;
        load(edges, p_.edges + i);
        load(seeds, p_.weak + i);
        seeds &= near & ~edges;
        return any(seeds);
    }

    /// Extends `bits` along the runs of `weak` that hold them: upwards by a carry, to the end of the run, and
    /// downwards by doubling, for up to 2^Steps - 1 places.
    template <int Steps, typename T>
    static void fill_runs(T &bits, const T &weak) {
        bits |= ((weak + bits) ^ weak) & weak;
        T run = weak;
#pragma GCC unroll 6
        for (int step = 0; step < Steps; ++step) {
            bits |= run & bits >> (1 << step);
            run &= run >> (1 << step);
        }
    }

    /// Whether the words at `i` gained anything. If not they are left alone, so the next row need not wait.
    bool grow_from_row(Index i, Index row) {
        Vector edges;
        Vector weak;
        load(edges, p_.edges + i);
        load(weak, p_.weak + i);
        Vector bits = edges | edges << 1 | edges >> 1;
        add_row(row, bits);
        bits &= weak;
        if (!any(bits ^ edges)) {
            return false;
        }
        fill_runs<3>(bits, weak);
        std::memcpy(p_.edges + i, &bits, sizeof bits);
        return true;
    }

    void grow(Index i, Word near) {
        if (i < begin_ || i >= end_) {
            return;
        }
        const Word weak = p_.weak[i];
        Word bits = near & weak & ~p_.edges[i];
        if (bits == 0) {
            return;
        }
        fill_runs<6>(bits, weak);
        p_.edges[i] |= bits;
        if (!p_.stacked[i]) {
            p_.stacked[i] = true;
            *top_++ = i;
        }
    }

    void drain() {
        while (top_ != p_.stack + begin_) {
            const Index i = *--top_;
            p_.stacked[i] = false;
            const Word bits = p_.edges[i];
            const Word near = bits | bits << 1 | bits >> 1;
            grow(i - p_.pitch, near);
            grow(i + p_.pitch, near);
            if (((bits << 63) | (bits >> 63)) != 0) {
                for (const Index row : {i - p_.pitch, i, i + p_.pitch}) {
                    grow(row - 1, bits << 63);
                    grow(row + 1, bits >> 63);
                }
            }
        }
    }

    Planes p_;
    Index begin_, end_;
    Index *top_;
};

class Hysteresis {
public:
    Hysteresis(const Buffer &strong, const Buffer &weak, const Buffer &edges)
        : strong_(strong), weak_(weak), output_(edges), rows_(edges.extent[1]), row_bytes_(edges.extent[0]) {}

    int run(Call *call) {
        const Index pitch = planes_.pitch = (row_bytes_ / Index{sizeof(Word)}) + 1;
        const Index margin = pitch + 1;
        const Index words = rows_ * pitch;
        const Index plane = words + (2 * margin);
        auto *memory = call->allocate<Word>((2 * plane) + words + (words / 8) + 1);
        if (memory == nullptr) {
            return TW_OUT_OF_MEMORY;
        }
        planes_.edges = memory + margin;
        planes_.weak = planes_.edges + plane;
        planes_.stack = reinterpret_cast<Index *>(memory + (2 * plane));
        planes_.stacked = reinterpret_cast<bool *>(planes_.stack + words);
        std::fill_n(planes_.edges - margin, margin, 0);
        std::fill_n(planes_.edges + words, margin, 0);

        constexpr double cycles_per_word = 10;
        bands_ = std::clamp<Index>(rows_ / min_band_rows, 1,
                                   tw_rt2_threads(call, cycles_per_word * static_cast<double>(words)));
        for (Index band = 1; band < bands_; ++band) {
            copy_in(first_row(band) - seam_rows, first_row(band));
        }
        tw_rt2_parallel_for(call, settle_task, 0, static_cast<int>(bands_), this);
        join_bands();
        tw_rt2_parallel_for(call, copy_out_task, 0, static_cast<int>(bands_), this);
        return tw_rt2_release(call, memory);
    }

private:
    static constexpr Index min_band_rows = 16;
    /// Rows that no band writes. With two, no band even reads a word of another's.
    static constexpr Index seam_rows = 2;

    [[nodiscard]] Index first_row(Index band) const { return rows_ * band / bands_; }

    void copy_in(Index first, Index last) const {
        for (Index y = first; y < last; ++y) {
            const auto copy = [&](const Buffer &from, Word *row) {
                row[planes_.pitch - 1] = 0;
                std::memcpy(row, from.row<Word>(y), row_bytes_);
            };
            copy(strong_, planes_.edges + (y * planes_.pitch));
            copy(weak_, planes_.weak + (y * planes_.pitch));
        }
        std::fill(planes_.stacked + (first * planes_.pitch), planes_.stacked + (last * planes_.pitch), false);
    }

    template <typename Vector>
    void settle(Index band) const {
        const Index first = first_row(band);
        const Index last = band + 1 == bands_ ? rows_ : first_row(band + 1) - seam_rows;
        copy_in(first, last);
        Grower<Vector> grower(planes_, first * planes_.pitch, last * planes_.pitch);
        grower.sweep();
        grower.flood_from(first * planes_.pitch, last * planes_.pitch);
    }

    [[gnu::target("avx512f,bmi,bmi2"), gnu::flatten]] void settle_avx512(Index band) const {
        settle<Words8>(band);
    }
    [[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] void settle_avx2(Index band) const {
        settle<Words4>(band);
    }

    static int settle_task(Call *call, int band, void *closure) {
        const auto &self = *static_cast<const Hysteresis *>(closure);
        if (call->target == TW_AVX512) {
            self.settle_avx512(band);
        } else if (call->target == TW_AVX2) {
            self.settle_avx2(band);
        } else {
            self.settle<Words2>(band);
        }
        return TW_OK;
    }

    void join_bands() const {
        Grower<Words2> grower(planes_, 0, rows_ * planes_.pitch);
        for (Index band = 1; band < bands_; ++band) {
            grower.flood_from((first_row(band) - seam_rows) * planes_.pitch, first_row(band) * planes_.pitch);
        }
    }

    static int copy_out_task(Call * /*call*/, int band, void *closure) {
        const auto &self = *static_cast<const Hysteresis *>(closure);
        for (Index y = self.first_row(band), end = self.first_row(band + 1); y < end; ++y) {
            std::memcpy(self.output_.row<std::uint8_t>(y), self.planes_.edges + (y * self.planes_.pitch),
                        self.row_bytes_);
        }
        return TW_OK;
    }

    const Buffer &strong_, &weak_, &output_;
    Index rows_, row_bytes_;
    Index bands_ = 1;
    Planes planes_{};
};

} // namespace

int tw_rt2_hysteresis(Call *call, const Buffer *strong, const Buffer *weak, const Buffer *edges) {
    return Hysteresis(*strong, *weak, *edges).run(call);
}

} // namespace tilewright::runtime
