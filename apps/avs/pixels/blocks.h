// Motion compensation, as lists of blocks for the generators.
#pragma once

#include "apps/avs/pixels/atlas.h"

#include <algorithm>

namespace tilewright::avs {

/// How a kind of plane is interpolated.
struct Interpolation {
    int fraction_bits;
    int before, after; ///< The samples that it reads beyond a block.
    int large_side;    ///< A small block has half of it.

    /// Where a block lies in a reference, along an axis of `extent` samples. Further out, all that it reads
    /// would be the same edge sample.
    [[nodiscard]] constexpr int moved(int place, int vector, int side, int extent) const {
        return std::clamp(place + (vector >> fraction_bits), 1 - side - after, extent - 1 + before);
    }
    [[nodiscard]] constexpr std::uint8_t fraction(int vector) const { return vector & ((1 << fraction_bits) - 1); }
};

inline constexpr std::array<Interpolation, 2> interpolations{{{2, 2, 3, 16}, {3, 0, 1, 8}}};

class Blocks {
public:
    /// A block's origin in each of the generator's images.
    struct Item {
        std::array<Point, 2> references;
        Point mode, residual, predicted;
    };
    struct List {
        std::vector<Item> items;
        std::vector<Mode> modes;

        /// The blocks that are added next have this mode.
        void set(const Mode &mode) { modes.push_back(mode); }
        void add(const std::array<Point, 2> &references, Point residual, Point predicted) {
            items.push_back({references, {0, static_cast<int>(modes.size()) - 1}, residual, predicted});
        }
    };

    /// The generator's images, in its order.
    struct Views {
        tw_view first, second, modes, residual, items, predicted;
    };

    /// Runs one list, which may be on the device.
    static void run(tw_context &context, bool is_chroma, bool is_large, const Views &views);

    List &list(bool is_chroma, bool is_large) { return lists_[(is_chroma ? 2 : 0) + (is_large ? 0 : 1)]; }
    [[nodiscard]] bool is_empty() const;

    /// Predicts them all, and forgets them.
    void predict(tw_context &context, const std::array<tw_view, 2> &references, const tw_view &residual,
                 const tw_view &predicted);

private:
    std::array<List, 4> lists_;
};

/// Fills `extended` with the plane and its repeated edges. The plane's first sample goes to `origin`.
void extend(tw_context context, const tw_view &plane, Point origin, const tw_view &extended);

/// For the stages that SPEs leave to the processor.
inline tw_context beside_spes(const tw_context &context) {
    return context.target == TW_SPU ? tw_context{.threads = context.threads} : context;
}

} // namespace tilewright::avs
