#include "runtime/layout.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace tilewright::runtime {
namespace {

template <std::size_t Bytes>
void copy_run(const char *from, std::int64_t from_step, char *to, std::int64_t to_step, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(to + (i * to_step), from + (i * from_step), Bytes);
    }
}

bool rows_are_interleaved(const Layout &layout) {
    return (layout.extent[2] == 1 || layout.stride[2] == layout.sample) &&
           (layout.extent[0] == 1 || layout.stride[0] == layout.sample * layout.extent[2]);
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
    const bool whole_rows = rows_are_interleaved(*this) && rows_are_interleaved(destination);
    const std::array by_size{copy_run<1>, copy_run<2>, copy_run<4>, copy_run<8>};
    const auto copy = by_size[__builtin_ctzll(sample)];
    for (std::int64_t n = 0; n < extent[batch]; ++n) {
        for (std::int64_t y = 0; y < extent[1]; ++y) {
            const char *from = data + (n * stride[batch]) + (y * stride[1]);
            char *to = destination.data + (n * destination.stride[batch]) + (y * destination.stride[1]);
            if (whole_rows) {
                std::memcpy(to, from, sample * extent[0] * extent[2]);
                continue;
            }
            for (std::int64_t c = 0; c < extent[2]; ++c) {
                copy(from + (c * stride[2]), stride[0], to + (c * destination.stride[2]),
                     destination.stride[0], extent[0]);
            }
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
