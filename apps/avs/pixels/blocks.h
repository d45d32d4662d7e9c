// Motion compensation, as lists of blocks for the generators.
#pragma once

#include "apps/avs/pixels/atlas.h"

#include <algorithm>

namespace tilewright::avs {

/// x and y for the first reference, and then for the second.
using Pairs = std::int32_t __attribute__((vector_size(16)));

inline Pairs twice(Point point) {
    return Pairs{point.x, point.y, point.x, point.y};
}

inline Pairs least(Pairs a, Pairs b) {
    return a < b ? a : b;
}

inline Pairs greatest(Pairs a, Pairs b) {
    return a > b ? a : b;
}

/// For a Mode.
inline auto low_bytes(Pairs vectors) {
    using Bytes = std::uint8_t __attribute__((vector_size(4)));
    return std::bit_cast<decltype(Mode::vectors)>(__builtin_convertvector(vectors, Bytes));
}

/// How a kind of plane is interpolated.
struct Interpolation {
    int fraction_bits;
    int before, after; ///< The samples that it reads beyond a block.
    int large_side;    ///< A small block has half of it.

    /// Where a block lies in references of those sizes. Further out, all that it reads would be the same edge
    /// sample.
    [[nodiscard]] Pairs moved(Point place, Pairs vectors, int side, Pairs sizes) const {
        return least(greatest(twice(place) + (vectors >> fraction_bits), Pairs{} + (1 - side - after)),
                     sizes + (before - 1));
    }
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

        /// For the blocks that are added next. It is filled in place, since a copy would wait for its stores.
        Mode &add_mode(Pairs vectors, int references) {
            Mode &mode = modes.emplace_back();
            mode.vectors = low_bytes(vectors);
            mode.references = references;
            return mode;
        }
        void add(Pairs references, Point residual, Point predicted) {
            const Point mode{0, static_cast<int>(modes.size()) - 1};
            items.emplace_back() = {std::bit_cast<std::array<Point, 2>>(references), mode, residual,
                                    predicted};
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
