#include "runtime/layout.h"

#include "runtime/cpu.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <immintrin.h>
#include <utility>

namespace tilewright::runtime {
namespace {

template <std::size_t Bytes>
void copy_run(const char *from, std::int64_t from_step, char *to, std::int64_t to_step, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(to + (i * to_step), from + (i * from_step), Bytes);
    }
}

bool pixels_are_packed(const Layout &layout) {
    return layout.extent[2] == 1 || layout.stride[2] == layout.sample;
}

bool rows_are_interleaved(const Layout &layout) {
    return pixels_are_packed(layout) &&
           (layout.extent[0] == 1 || layout.stride[0] == layout.sample * layout.extent[2]);
}

constexpr std::int64_t vector_bytes = 16;

/// From the column `left` and the row `top` on, a sample at a time.
void copy_samples(const Layout &from, const Layout &to, std::int64_t left, std::int64_t top) {
    const std::array by_size{copy_run<1>, copy_run<2>, copy_run<4>, copy_run<8>};
    const auto copy = by_size[__builtin_ctzll(from.sample)];
    // Where columns lie far apart, a narrow band of them stays in cache from row to row.
    constexpr std::int64_t cache_line = 64;
    const bool is_sparse = std::max(std::abs(from.stride[0]), std::abs(to.stride[0])) > cache_line;
    const std::int64_t band = is_sparse ? cache_line : from.extent[0];
    for (std::int64_t x = left; x < from.extent[0]; x += band) {
        for (std::int64_t y = top; y < from.extent[1]; ++y) {
            for (std::int64_t c = 0; c < from.extent[2]; ++c) {
                const auto at = [&](const Layout &image) {
                    return image.data + (x * image.stride[0]) + (y * image.stride[1]) + (c * image.stride[2]);
                };
                copy(at(from), from.stride[0], at(to), to.stride[0], std::min(band, from.extent[0] - x));
            }
        }
    }
}

/// Into interleaved rows, from pixels that lie close together: a shuffle of one load for each channel. Gives
/// the number of columns done, which leaves those whose loads or stores would reach beyond their row.
template <int Channels>
[[gnu::target("ssse3")]] std::int64_t shuffle_columns(const Layout &from, const Layout &to) {
    const std::int64_t step = from.stride[0];
    const std::int64_t pixel = from.sample * Channels;
    const std::int64_t count =
        std::min(vector_bytes / pixel, ((vector_bytes - from.sample) / std::abs(step)) + 1);
    const std::int64_t columns = from.extent[0] - (vector_bytes / std::min(std::abs(step), pixel)) - 1;
    if (count < 2 || columns < count) {
        return 0;
    }
    const std::int64_t lead = step < 0 ? vector_bytes - from.sample : 0;
    std::array<std::array<char, vector_bytes>, Channels> masks{};
    std::memset(masks.data(), -1, sizeof masks);
    for (std::int64_t i = 0; i < count * pixel; ++i) {
        masks[i % pixel / from.sample][i] = static_cast<char>(lead + (i / pixel * step) + (i % from.sample));
    }
    const auto load = [](const char *bytes) {
        return _mm_loadu_si128(reinterpret_cast<const __m128i *>(bytes));
    };
    const std::int64_t channel_step = from.stride[2];
    for (std::int64_t y = 0; y < from.extent[1]; ++y) {
        const char *source = from.data + (y * from.stride[1]) - lead;
        char *row = to.data + (y * to.stride[1]);
        for (std::int64_t x = 0; x + count <= columns; x += count) {
            __m128i bytes = _mm_setzero_si128();
#pragma GCC unroll 4
            for (int c = 0; c < Channels; ++c) {
                bytes |=
                    _mm_shuffle_epi8(load(source + (x * step) + (c * channel_step)), load(masks[c].data()));
            }
            std::memcpy(row + (x * pixel), &bytes, sizeof bytes);
        }
    }
    return columns / count * count;
}

/// From packed columns to packed rows, in squares of a vector's side.
template <typename Pixel>
void transpose(const Layout &from, const Layout &to) {
    constexpr std::int64_t side = vector_bytes / sizeof(Pixel);
    const auto zip = [](__m128i a, __m128i b, __m128i *both) {
        if constexpr (sizeof(Pixel) == 1) {
            both[0] = _mm_unpacklo_epi8(a, b);
            both[1] = _mm_unpackhi_epi8(a, b);
        } else if constexpr (sizeof(Pixel) == 2) {
            both[0] = _mm_unpacklo_epi16(a, b);
            both[1] = _mm_unpackhi_epi16(a, b);
        } else {
            both[0] = _mm_unpacklo_epi32(a, b);
            both[1] = _mm_unpackhi_epi32(a, b);
        }
    };
    const std::int64_t width = from.extent[0] / side * side;
    const std::int64_t height = from.extent[1] / side * side;
    const std::int64_t column_step = from.stride[0];
    const std::int64_t row_step = to.stride[1];
    constexpr std::int64_t band = 64;
    for (std::int64_t left = 0; left < width; left += band) {
        for (std::int64_t y = 0; y < height; y += side) {
            for (std::int64_t x = left; x < std::min(left + band, width); x += side) {
                const char *source = from.data + (x * column_step) + (y * sizeof(Pixel));
                char *destination = to.data + (y * row_step) + (x * sizeof(Pixel));
                // NOLINTNEXTLINE(modernize-avoid-c-arrays): a template would drop its alignment.
                __m128i lines[2][side];
#pragma GCC unroll 16
                for (int i = 0; i < side; ++i) {
                    std::memcpy(&lines[0][i], source + (i * column_step), vector_bytes);
                }
                constexpr int rounds = __builtin_ctzll(side);
#pragma GCC unroll 32
                for (int i = 0; i < rounds * side / 2; ++i) {
                    const int round = i / (side / 2);
                    const int pair = i % (side / 2);
                    zip(lines[round % 2][pair], lines[round % 2][pair + (side / 2)],
                        &lines[1 - (round % 2)][2 * pair]);
                }
#pragma GCC unroll 16
                for (int i = 0; i < side; ++i) {
                    std::memcpy(destination + (i * row_step), &lines[rounds % 2][i], vector_bytes);
                }
            }
        }
    }
    copy_samples(from, to, width, 0);
    copy_samples(from, to, 0, height);
}

void copy_image(const Layout &from, const Layout &to) {
    const std::int64_t pixel = from.sample * from.extent[2];
    if (!rows_are_interleaved(to)) {
        copy_samples(from, to, 0, 0);
    } else if (rows_are_interleaved(from)) {
        for (std::int64_t y = 0; y < from.extent[1]; ++y) {
            std::memcpy(to.data + (y * to.stride[1]), from.data + (y * from.stride[1]),
                        pixel * from.extent[0]);
        }
    } else if (pixels_are_packed(from) && from.stride[1] == pixel && 4 % pixel == 0) {
        const std::array by_size{transpose<std::uint8_t>, transpose<std::uint16_t>, transpose<std::uint32_t>};
        by_size[__builtin_ctzll(pixel)](from, to);
    } else {
        const std::array by_channels{shuffle_columns<1>, shuffle_columns<2>, shuffle_columns<3>,
                                     shuffle_columns<4>};
        const bool can_shuffle =
            from.extent[2] <= std::ssize(by_channels) && best_instruction_set() >= TW_AVX2;
        copy_samples(from, to, can_shuffle ? by_channels[from.extent[2] - 1](from, to) : 0, 0);
    }
}

} // namespace

Layout Layout::of(const tw_view &view) {
    const std::int64_t sample = tw_type_size(view.type);
    const auto or_else = [](std::int64_t given, std::int64_t packed) { return given != 0 ? given : packed; };
    const std::int64_t pixel = or_else(view.pixel_stride, sample * view.channels);
    const std::int64_t row = or_else(view.row_stride, std::abs(pixel) * view.width);
    const std::int64_t channel = or_else(view.channel_stride, sample);
    const std::int64_t image = std::max(std::abs(row) * view.height, std::abs(channel) * view.channels);
    return {.data = static_cast<char *>(view.data),
            .sample = sample,
            .extent = {view.width, view.height, view.channels, std::max(view.batch, 1)},
            .stride = {pixel, row, channel, view.batch > 1 ? or_else(view.batch_stride, image) : 0}};
}

Layout Layout::packed(bool planar) const {
    Layout result = *this;
    result.data = nullptr;
    std::int64_t step = sample;
    for (const int d : planar ? std::array{0, 1, 2, batch} : std::array{2, 0, 1, batch}) {
        result.stride[d] = d == batch && extent[d] == 1 ? 0 : step;
        step *= extent[d];
    }
    return result;
}

std::int64_t Layout::packed_bytes() const {
    return sample * extent[0] * extent[1] * extent[2] * extent[batch];
}

std::pair<char *, char *> Layout::byte_range() const {
    char *first = data;
    char *end = data + sample;
    for (std::size_t d = 0; d < extent.size(); ++d) {
        const std::int64_t reach = (extent[d] - 1) * stride[d];
        (reach < 0 ? first : end) += reach;
    }
    return {first, end};
}

bool Layout::suits(const ImageSpec &spec) const {
    const std::int64_t offsets =
        reinterpret_cast<std::intptr_t>(data) | stride[1] | stride[2] | stride[batch];
    return (offsets & (sample - 1)) == 0 &&
           (spec.planar != 0 ? extent[0] == 1 || stride[0] == sample : rows_are_interleaved(*this));
}

bool Layout::overlaps(const Layout &other) const {
    const auto [first, end] = byte_range();
    const auto [other_first, other_end] = other.byte_range();
    return first < other_end && other_first < end;
}

bool Layout::overlaps_itself() const {
    // Of any two dimensions, one step of the coarser must clear the finer's whole run.
    for (std::size_t a = 0; a < extent.size(); ++a) {
        if (extent[a] > 1 && std::abs(stride[a]) < sample) {
            return true;
        }
        for (std::size_t b = 0; b < a; ++b) {
            const auto [fine, coarse] =
                std::abs(stride[a]) < std::abs(stride[b]) ? std::pair{a, b} : std::pair{b, a};
            if (extent[coarse] > 1 &&
                std::abs(stride[coarse]) < (std::abs(stride[fine]) * (extent[fine] - 1)) + sample) {
                return true;
            }
        }
    }
    return false;
}

void Layout::copy_to(const Layout &destination) const {
    // Planes are images of their own.
    const bool is_planar = !pixels_are_packed(destination) && destination.stride[0] == sample;
    for (std::int64_t n = 0; n < extent[batch]; ++n) {
        for (std::int64_t c = 0; c < (is_planar ? extent[2] : 1); ++c) {
            const auto part = [&](Layout layout) {
                layout.data += (n * layout.stride[batch]) + (c * layout.stride[2]);
                layout.extent = {extent[0], extent[1], is_planar ? 1 : extent[2], 1};
                return layout;
            };
            copy_image(part(*this), part(destination));
        }
    }
}

void Layout::describe(Buffer &buffer, std::int64_t image) const {
    const int shift = __builtin_ctzll(sample);
    buffer.data = data + (image * stride[batch]);
    for (int d = 0; d < max_dimensions; ++d) {
        buffer.stride[d] = stride[d] >> shift;
    }
    buffer.batch_stride = stride[batch] >> shift;
}

bool Images::is_overwritten(int image) const {
    return image < inputs && std::any_of(
                                 layouts + inputs, layouts + specs.size(),
                                 [&](const Layout &output) { return output.overlaps(layouts[image]); });
}

} // namespace tilewright::runtime
