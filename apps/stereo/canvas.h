// Maps with a frame, and how a pair's images get onto them.
#pragma once

#include "apps/common/array.h"
#include "apps/stereo/units.h"

#include <array>
#include <optional>

namespace tilewright::stereo {

using apps::Array;

constexpr int pieces(int length, int piece) {
    return (length + piece - 1) / piece;
}

struct Canvas {
    Canvas() = default;
    Canvas(const tw_context &context, tw_type type, int width, int height)
        : columns(width), rows(height),
          array(context, type, width + (2 * frame_columns), height + (2 * frame_rows)) {}

    [[nodiscard]] const tw_view *view() const { return &array.view(); }

    /// Within the frame.
    int columns = 0, rows = 0;
    Array array;
};

/// Scales an image to the usual contrast. Gives nothing if no sample differs from its neighbour in the row.
std::optional<Canvas> prepare(tw_context &context, const tw_view &image, float no_data);

/// Both images at half their size. They share a gain, which makes up for the contrast that the last halving
/// lost.
std::array<Canvas, 2> halve(tw_context &context, const std::array<Canvas, 2> &fine, bool is_first);

/// The array itself if it is on the host, and otherwise a copy that is.
Array on_host(const tw_context &context, const Array &array);

} // namespace tilewright::stereo
