#include "reference/image.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace tilewright::reference {
namespace {

/// Calls `use` with a zero of the C++ type for `type`.
template <typename Use>
auto with_type(tw_type type, Use use) {
    switch (type) {
    case TW_U8:
        return use(std::uint8_t{});
    case TW_I8:
        return use(std::int8_t{});
    case TW_U16:
        return use(std::uint16_t{});
    case TW_I16:
        return use(std::int16_t{});
    case TW_U32:
        return use(std::uint32_t{});
    case TW_I32:
        return use(std::int32_t{});
    case TW_F32:
        return use(float{});
    default:
        return use(double{});
    }
}

char *address(const tw_view &view, int x, int y, int c) {
    const std::int64_t sample = tw_type_size(view.type);
    const std::int64_t pixel = view.pixel_stride != 0 ? view.pixel_stride : sample * view.channels;
    const std::int64_t row = view.row_stride != 0 ? view.row_stride : pixel * view.width;
    return static_cast<char *>(view.data) + (y * row) + (x * pixel) +
           (c * (view.channel_stride != 0 ? view.channel_stride : sample));
}

int inside(int at, int size, tw_border border) {
    while (at < 0 || at >= size) {
        if (border == TW_WRAP) {
            at += at < 0 ? size : -size;
        } else if (border == TW_REPLICATE || size == 1) {
            at = at < 0 ? 0 : size - 1;
        } else if (border == TW_REFLECT) {
            at = at < 0 ? -at - 1 : (2 * size) - 1 - at;
        } else {
            at = at < 0 ? -at : (2 * size) - 2 - at;
        }
    }
    return at;
}

} // namespace

Image::Image(tw_type sample_type, int columns, int rows, int channel_count)
    : type(sample_type), width(columns), height(rows), channels(channel_count),
      samples(static_cast<std::size_t>(columns) * rows * channel_count) {}

Image::Image(const tw_view &view) : Image(view.type, view.width, view.height, view.channels) {
    with_type(type, [&](auto sample) {
        each([&](int x, int y, int c) {
            std::memcpy(&sample, address(view, x, y, c), sizeof sample);
            (*this)(x, y, c) = sample;
        });
    });
}

void Image::copy_to(const tw_view &view) const {
    with_type(type, [&](auto sample) {
        each([&](int x, int y, int c) {
            sample = static_cast<decltype(sample)>((*this)(x, y, c));
            std::memcpy(address(view, x, y, c), &sample, sizeof sample);
        });
    });
}

double Image::at(int x, int y, int c, tw_border border, double border_value) const {
    if (border == TW_CONSTANT && (x < 0 || y < 0 || x >= width || y >= height)) {
        return nearest(type, border_value);
    }
    return (*this)(inside(x, width, border), inside(y, height, border), c);
}

double lowest(tw_type type) {
    return with_type(type,
                     []<typename T>(T) { return static_cast<double>(std::numeric_limits<T>::lowest()); });
}

double highest(tw_type type) {
    return with_type(type, []<typename T>(T) { return static_cast<double>(std::numeric_limits<T>::max()); });
}

double nearest(tw_type type, double value) {
    if (type == TW_F32 || type == TW_F64) {
        return type == TW_F32 ? static_cast<float>(value) : value;
    }
    return std::isnan(value) ? 0 : std::clamp(std::nearbyint(value), lowest(type), highest(type));
}

} // namespace tilewright::reference
