#include "schedules/x86/window.h"

#include <bit>

namespace tilewright::x86 {

using namespace ir;

int floor_power(int n) {
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(n)));
}

std::vector<Coordinates> points_of(const Bounds &box, int most) {
    std::vector<Coordinates> points{{}};
    for (const Interval &range : box.bounds) {
        const auto first = as_const_int(simplify(range.min));
        const auto last = as_const_int(simplify(range.max));
        if (!first || !last || (*last - *first + 1) * std::ssize(points) > most) {
            return {};
        }
        std::vector<Coordinates> more;
        for (auto at = static_cast<int>(*first); at <= *last; ++at) {
            for (const Coordinates &point : points) {
                more.emplace_back(point).push_back(at);
            }
        }
        points = std::move(more);
    }
    return points;
}

std::vector<std::pair<int, int>> pieces_of(int count, int full) {
    std::vector<std::pair<int, int>> pieces;
    for (int first = 0; first < count; first += pieces.back().second) {
        pieces.emplace_back(first, std::min(full, floor_power(count - first)));
    }
    return pieces;
}

Expr index_of(const Storage &storage, const Exprs &start, const Coordinates &steps) {
    Expr further = make_zero(Int(64));
    for (std::size_t d = 0; d < steps.size(); ++d) {
        further += storage.steps[d] * steps[d];
    }
    const Expr base = simplify(storage.index(start));
    // Halide would mix the terms, and multiply again for each row.
    return (is_const(base) ? base
                           : Call::make(base.type(), Call::bitwise_or, {base, make_zero(base.type())},
                                        Call::PureIntrinsic)) +
           further;
}

int run_length(const std::vector<Coordinates> &points) {
    std::size_t cuts = points.size();
    for (std::size_t i = 1; i < points.size(); ++i) {
        Coordinates next = points[i - 1];
        ++next[0];
        cuts |= next == points[i] ? 0 : i;
    }
    return 1 << std::countr_zero(cuts);
}

} // namespace tilewright::x86
