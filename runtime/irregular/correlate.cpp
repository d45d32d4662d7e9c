// Correlation with a large kernel, by Fourier transforms of overlapping tiles. The butterflies work in place
// and at strides that change from pass to pass, which Halide's pure stages cannot.
//
// The kernel is real, so two tiles go through together, as the real and the imaginary part.
#include "runtime/call.h"
#include "runtime/hooks.h"
#include "runtime/irregular/fourier.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

namespace tilewright::runtime {
namespace {

using Index = std::int64_t;

constexpr Index widest_vector = 8;

struct Axis {
    Fourier fourier;
    Index valid; ///< The results that a tile gives.
    Index tiles;
};

struct Job {
    const Buffer &image, &kernel, &sums;
    bool whole;
    Axis x, y;
    void *spectra; ///< Of each channel of the kernel.
    Index tasks;

    [[nodiscard]] Index points() const { return x.fourier.length * y.fourier.length; }
    [[nodiscard]] Index tiles() const { return x.tiles * y.tiles * sums.extent[2]; }
};

/// A tile's place in a buffer. What lies beyond the buffer reads as 0 and is not written.
template <typename T>
struct Tile {
    T *origin;
    Index stride, columns, rows;
};

template <int Lanes>
class Correlator {
public:
    /// Tasks from -kernel channels to -1 transform the kernel, and the others a share of the image each.
    static int run(Call *call, int task, const Job &job) {
        const Index vectors = job.points() / Lanes;
        const Index channels = job.kernel.extent[2];
        auto *memory = call->allocate<Point>((vectors * (channels > 1 ? 2 : 1)) + job.y.fourier.length);
        if (memory == nullptr) {
            return TW_OUT_OF_MEMORY;
        }
        const Correlator self(job, memory);
        if (task < 0) {
            self.transform_kernel(task + channels);
        }
        const Index pairs = (job.tiles() + 1) / 2;
        for (Index pair = pairs * task / job.tasks; task >= 0 && pair < pairs * (task + 1) / job.tasks;
             ++pair) {
            self.correlate(2 * pair);
        }
        return tw_rt2_release(call, memory);
    }

private:
    template <typename T>
    struct VectorOf {
        using Type [[gnu::vector_size(Lanes * sizeof(T))]] = T;
    };
    using Vector = VectorOf<double>::Type;
    using Point = Complex<Vector>;

    Correlator(const Job &job, Point *memory)
        : job_(job), width_(job.x.fourier.length), height_(job.y.fourier.length), column_(memory),
          rows_(memory + height_) {}

    /// Swaps lanes with places, among `Lanes` vectors.
    template <int Step = 1, std::size_t... Lane>
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    static void transpose(Vector (&block)[Lanes], std::index_sequence<Lane...> lanes) {
#pragma GCC unroll 8
        for (int i = 0; i < Lanes; ++i) {
            if ((i & Step) == 0) {
                const Vector a = block[i];
                const Vector b = block[i + Step];
                block[i] =
                    __builtin_shufflevector(a, b, ((Lane & Step) != 0 ? Lanes + Lane - Step : Lane)...);
                block[i + Step] =
                    __builtin_shufflevector(a, b, ((Lane & Step) != 0 ? Lanes + Lane : Lane + Step)...);
            }
        }
        if constexpr (2 * Step < Lanes) {
            transpose<2 * Step>(block, lanes);
        }
    }

    static void copy_transposed(const Point *from, Point *to) {
#pragma GCC unroll 2
        for (Vector Point::*part : {&Point::re, &Point::im}) {
            Vector block[Lanes]; // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 8
            for (int i = 0; i < Lanes; ++i) {
                block[i] = from[i].*part;
            }
            transpose(block, std::make_index_sequence<Lanes>());
#pragma GCC unroll 8
            for (int i = 0; i < Lanes; ++i) {
                to[i].*part = block[i];
            }
        }
    }

    template <typename T>
    void load_column(const Tile<T> &tile, Index left, Vector Point::*part) const {
        const Index count = std::clamp<Index>(tile.columns - left, 0, Lanes);
        const Index rows = count > 0 ? std::min(tile.rows, height_) : 0;
        for (Index y = 0; y < height_; ++y) {
            typename VectorOf<T>::Type samples{};
            if (y < rows && count == Lanes) {
                __builtin_prefetch(tile.origin + (y * tile.stride) + left + 16);
                std::memcpy(&samples, tile.origin + (y * tile.stride) + left, sizeof samples);
            } else if (y < rows) {
                std::array<T, Lanes> some{};
                std::copy_n(tile.origin + (y * tile.stride) + left, count, some.begin());
                std::memcpy(&samples, some.data(), sizeof samples);
            }
            column_[y].*part = __builtin_convertvector(samples, Vector);
        }
    }

    void store_column(const Tile<double> &tile, Index left, Vector Point::*part) const {
        // Adding this and taking it away again rounds to a whole number.
        const double rounder = job_.whole ? 0x1.8p52 : 0;
        const Index count = std::clamp<Index>(std::min(tile.columns, job_.x.valid) - left, 0, Lanes);
        for (Index y = 0, rows = count > 0 ? std::min(tile.rows, job_.y.valid) : 0; y < rows; ++y) {
            Vector &sums = column_[y].*part;
            sums = (sums + rounder) - rounder;
            if (double *to = tile.origin + (y * tile.stride) + left; count == Lanes) {
                __builtin_prefetch(to + 16, 1);
                std::memcpy(to, &sums, sizeof sums);
            } else {
                std::memcpy(to, &sums, count * sizeof(double));
            }
        }
    }

    /// Transforms the columns, and leaves in `rows` each `Lanes` of their frequencies as one row of vectors.
    template <typename T>
    void transform_columns(const Tile<T> &real, const Tile<T> &imaginary, Point *rows) const {
        for (Index left = 0; left < width_; left += Lanes) {
            load_column(real, left, &Point::re);
            load_column(imaginary, left, &Point::im);
            if (left < std::max(real.columns, imaginary.columns)) {
                job_.y.fourier.forward(column_);
            }
            for (Index y = 0; y < height_; y += Lanes) {
                copy_transposed(column_ + y, rows + (y / Lanes * width_) + left);
            }
        }
    }

    [[nodiscard]] Index vectors() const { return width_ * height_ / Lanes; }
    [[nodiscard]] Point *spectrum(Index channel) const {
        return static_cast<Point *>(job_.spectra) + (channel * vectors());
    }

    void transform_kernel(Index channel) const {
        const Buffer &kernel = job_.kernel;
        Point *rows = spectrum(channel);
        transform_columns(Tile<double>{kernel.row<double>(0, channel), kernel.stride[1], kernel.extent[0],
                                       kernel.extent[1]},
                          {}, rows);
        const double scale = 1 / static_cast<double>(job_.points());
        for (Point *row = rows; row < rows + vectors(); row += width_) {
            job_.x.fourier.forward(row);
            std::for_each(row, row + width_,
                          [&](Point &point) { point = {point.re * scale, point.im * scale}; });
        }
    }

    /// Tiles are counted across, then down, then through the channels of the result.
    template <typename T>
    [[nodiscard]] Tile<T> tile_of(const Buffer &buffer, Index number, Index channel) const {
        if (number >= job_.tiles()) {
            return {};
        }
        const Index left = number % job_.x.tiles * job_.x.valid;
        const Index top = number / job_.x.tiles % job_.y.tiles * job_.y.valid;
        channel += number / job_.x.tiles / job_.y.tiles;
        return {buffer.row<T>(top, channel) + left, buffer.stride[1], buffer.extent[0] - left,
                buffer.extent[1] - top};
    }

    void correlate(Index first) const {
        const Index channels = job_.kernel.extent[2];
        for (Index channel = 0; channel < channels; ++channel) {
            Point *rows = channel == 0 ? rows_ : rows_ + vectors();
            transform_columns(tile_of<float>(job_.image, first, channel),
                              tile_of<float>(job_.image, first + 1, channel), rows);
            const Point *kernel = spectrum(channel);
            for (Index row = 0; row < vectors(); row += width_) {
                job_.x.fourier.forward(rows + row);
                for (Index i = row; i < row + width_; ++i) {
                    const Point product = rows[i].times_conjugate(kernel[i]);
                    rows_[i] = channel == 0 ? product : rows_[i] + product;
                }
                if (channel + 1 == channels) {
                    job_.x.fourier.inverse(rows_ + row);
                }
            }
        }
        const Tile<double> real = tile_of<double>(job_.sums, first, 0);
        const Tile<double> imaginary = tile_of<double>(job_.sums, first + 1, 0);
        for (Index left = 0; left < job_.x.valid; left += Lanes) {
            for (Index y = 0; y < height_; y += Lanes) {
                copy_transposed(rows_ + (y / Lanes * width_) + left, column_ + y);
            }
            job_.y.fourier.inverse(column_);
            store_column(real, left, &Point::re);
            store_column(imaginary, left, &Point::im);
        }
    }

    const Job &job_;
    Index width_, height_;
    Point *column_, *rows_;
};

[[gnu::target("avx512f,fma"), gnu::flatten]] int run_avx512(Call *call, int task, void *job) {
    return Correlator<8>::run(call, task, *static_cast<const Job *>(job));
}
[[gnu::target("avx2,fma"), gnu::flatten]] int run_avx2(Call *call, int task, void *job) {
    return Correlator<4>::run(call, task, *static_cast<const Job *>(job));
}
[[gnu::flatten]] int run_baseline(Call *call, int task, void *job) {
    return Correlator<2>::run(call, task, *static_cast<const Job *>(job));
}

/// The length that covers `results` with the least work. Long ones also pay for leaving the nearer caches.
Axis plan_axis(Call *call, Index results, Index kernel) {
    Axis best{};
    double least = HUGE_VAL;
    for (Index length = std::bit_ceil(static_cast<std::uint64_t>(std::max(kernel, widest_vector)));
         length < 32 * kernel + 64; length *= 2) {
        const Index valid = length - kernel + 1;
        const Index tiles = (results + valid - 1) / valid;
        const double work = static_cast<double>(tiles * length) *
                            (8 + std::log2(length) + std::min(static_cast<double>(length) / 64, 8.));
        if (work < least) {
            least = work;
            best = {.fourier = {.length = length, .roots = nullptr}, .valid = valid, .tiles = tiles};
        }
    }
    auto *roots = call->allocate<Complex<double>>(best.fourier.length);
    for (Index k = 0; roots != nullptr && k < best.fourier.length; ++k) {
        const double angle =
            -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(best.fourier.length);
        roots[k] = {std::cos(angle), std::sin(angle)};
    }
    best.fourier.roots = roots;
    return best;
}

} // namespace

int tw_rt2_correlate(Call *call, const Buffer *image, const Buffer *kernel, int whole, const Buffer *sums) {
    Job job{.image = *image,
            .kernel = *kernel,
            .sums = *sums,
            .whole = whole != 0,
            .x = plan_axis(call, sums->extent[0], kernel->extent[0]),
            .y = plan_axis(call, sums->extent[1], kernel->extent[1])};
    const auto channels = static_cast<int>(kernel->extent[2]);
    job.spectra = call->allocate<Complex<double>>(job.points() * channels);
    if (job.spectra == nullptr || job.x.fourier.roots == nullptr || job.y.fourier.roots == nullptr) {
        return TW_OUT_OF_MEMORY;
    }
    constexpr double cycles_per_point = 4;
    job.tasks = std::min<Index>(
        tw_rt2_threads(call, cycles_per_point * static_cast<double>(job.tiles() * job.points())),
        (job.tiles() + 1) / 2);
    const Task task = std::array{run_baseline, run_avx2, run_avx512}[call->target - TW_BASELINE];
    int status = tw_rt2_parallel_for(call, task, -channels, channels, &job);
    status = status != TW_OK ? status : tw_rt2_parallel_for(call, task, 0, static_cast<int>(job.tasks), &job);
    tw_rt2_release(call, job.spectra);
    return status;
}

} // namespace tilewright::runtime
