#include "streaming/pieces.h"

#include "generators/error.h"
#include "pictures/rows.h"

#include <algorithm>

namespace tilewright {
namespace {

constexpr std::int64_t strip_bytes = 4 << 20;

char *address_in(const tw_view &view, int x, int y) {
    const std::int64_t stride = view.row_stride != 0 ? view.row_stride : row_bytes(view);
    return static_cast<char *>(view.data) + ((y - view.y) * stride) +
           ((x - view.x) * (row_bytes(view) / view.width));
}

/// Gives `window` its data: within a piece, or else copied to `memory`.
void gather(tw_view &window, const Pieces &pieces, std::vector<char> &memory) {
    const std::int64_t pixel = row_bytes(window) / window.width;
    std::int64_t missing = packed_bytes(window);
    for (const tw_view &piece : pieces) {
        const int left = std::max(piece.x, window.x);
        const int top = std::max(piece.y, window.y);
        const int width = std::min(piece.x + piece.width, window.x + window.width) - left;
        const int height = std::min(piece.y + piece.height, window.y + window.height) - top;
        if (width == window.width && height == window.height) {
            window.data = address_in(piece, left, top);
            window.row_stride = piece.row_stride;
            return;
        }
        if (width > 0 && height > 0) {
            memory.resize(std::max<std::size_t>(memory.size(), packed_bytes(window)));
            window.data = memory.data();
            for (int y = top; y < top + height; ++y) {
                std::copy_n(address_in(piece, left, y), width * pixel, address_in(window, left, y));
            }
            missing -= width * pixel * height;
        }
    }
    if (missing != 0) {
        throw UsageError("a chunk does not have the shape that its array declares");
    }
}

} // namespace

void run_on_pieces(const Tiling &tiling, int pass, const Rectangle &rectangle, std::span<const Pieces> inputs,
                   std::span<const tw_view> outputs, const tw_context &context) {
    std::vector<std::vector<char>> memories(inputs.size());
    const std::size_t first_output = tiling.inputs().size();
    // A device's calls are best kept large.
    const std::int64_t bytes = context.target <= TW_AVX512 ? strip_bytes : INT64_MAX;
    for (const Rectangle &strip : tiling.strips(pass, rectangle, bytes)) {
        std::vector<tw_view> views = tiling.views(pass, strip);
        for (std::size_t i = 0; i < views.size(); ++i) {
            tw_view &view = views[i];
            if (view.height > 0 && i < inputs.size()) {
                gather(view, inputs[i], memories[i]);
            } else if (view.height > 0 && i >= first_output) {
                view.data = address_in(outputs[i - first_output], view.x, view.y);
            }
        }
        tiling.run(pass, views, context);
    }
}

} // namespace tilewright
