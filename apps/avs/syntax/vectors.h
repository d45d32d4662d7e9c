// Vectors that follow from others: from a block's neighbours, from the other direction, and from the block at
// the same place in the backward reference.
#pragma once

#include "apps/avs/syntax/macroblock.h"

#include <algorithm>
#include <cstdlib>

namespace tilewright::avs {

/// In fields, to each of a P picture's references, or in each direction from a B picture.
using Distances = std::array<int, 2>;

enum class Shape : std::uint8_t { whole, wide, tall, quarter };

/// A macroblock, and the one above it, each in a row with absent ones beyond its ends.
struct Place {
    const Macroblock *here, *above;
};

class Vectors {
public:
    /// `colocated` are the distances of a B picture's backward reference.
    Vectors(bool is_b, const Distances &own, const Distances &colocated) : own_(own) {
        for (int a = 0; a < 2; ++a) {
            for (int b = 0; b < 2; ++b) {
                scales_[forward][a][b] =
                    is_b ? own[forward] * over(512, own[forward]) : own[a] * over(512, own[b]);
                scales_[backward][a][b] = own[backward] * over(512, own[backward]);
            }
            direct_scales_[a] = over(16384, colocated[a]);
        }
        mirror_scale_ = own[backward] * over(512, own[forward]);
    }

    /// For the partition whose first block is `block`.
    [[nodiscard]] Motion predicted(Place place, Direction direction, Shape shape, int block,
                                   int reference) const {
        const auto [a, b, c] = neighbours(place, direction, shape, block);
        const Motion *chosen = nullptr;
        if (b.reference < 0 && c.reference < 0) {
            chosen = &a;
        } else if (a.reference < 0 && (b.reference < 0 || c.reference < 0)) {
            chosen = b.reference < 0 ? &c : &b;
        } else if (shape == Shape::wide || shape == Shape::tall) {
            const Motion &first = shape == Shape::wide ? b : a;
            const Motion &second = shape == Shape::wide ? a : c;
            const Motion &beside = block == 0 ? first : second;
            chosen = beside.reference == reference ? &beside : nullptr;
        }
        if (chosen != nullptr) {
            return {chosen->x, chosen->y, reference};
        }
        const auto &scales = scales_[direction][reference];
        const Point middle = median(scaled(a, scales), scaled(b, scales), scaled(c, scales));
        return motion_of(middle.x, middle.y, reference);
    }

    /// In a P picture.
    [[nodiscard]] Motion skipped(Place place) const {
        constexpr Motion still{.reference = 0};
        const Motion &a = place.here[-1].motion[forward][1];
        const Motion &b = place.above->motion[forward][2];
        return a.reference == Motion::absent || b.reference == Motion::absent || a == still || b == still
                   ? still
                   : predicted(place, forward, Shape::whole, 0, 0);
    }

    /// The backward vector of a symmetric block.
    [[nodiscard]] Motion mirrored(const Motion &ahead) const {
        return motion_of(-((ahead.x * mirror_scale_ + 256) >> 9), -((ahead.y * mirror_scale_ + 256) >> 9), 0);
    }

    /// In both directions.
    [[nodiscard]] std::array<Motion, 2> direct(Place place, const Motion &colocated) const {
        if (colocated.reference < 0) {
            return {predicted(place, forward, Shape::whole, 0, 0),
                    predicted(place, backward, Shape::whole, 0, 0)};
        }
        const std::int64_t scale = direct_scales_[colocated.reference];
        const auto share = [&](int length, Direction direction) {
            const std::int64_t size = ((scale * (1 + (std::abs(length) * own_[direction]))) - 1) >> 14;
            return (length < 0) == (direction == forward) ? -size : size;
        };
        return {motion_of(share(colocated.x, forward), share(colocated.y, forward), 0),
                motion_of(share(colocated.x, backward), share(colocated.y, backward), 0)};
    }

    /// Only a damaged stream has vectors that wrap.
    static Motion motion_of(std::int64_t x, std::int64_t y, int reference) {
        return {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y), reference};
    }

private:
    struct Point {
        std::int64_t x, y;
    };
    struct Neighbours {
        const Motion &left, &above, &corner;
    };

    static int over(int whole, int distance) { return distance != 0 ? whole / distance : 0; }

    /// The corner is the one above and to the right, or else the one above and to the left.
    static Neighbours neighbours(Place place, Direction direction, Shape shape, int block) {
        const Motions &own = place.here->motion[direction];
        const Motions &left = place.here[-1].motion[direction];
        const Motions &above = place.above->motion[direction];
        const Motion &beyond = place.above[1].motion[direction][2];
        const bool is_wide = shape == Shape::whole || shape == Shape::wide;
        const auto either = [](const Motion &right, const Motion &other) -> const Motion & {
            // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): both are the rows' own.
            return right.reference != Motion::absent ? right : other;
        };
        switch (block) {
        case 0:
            return {left[1], above[2],
                    either(is_wide ? beyond : above[3], place.above[-1].motion[direction][3])};
        case 1:
            return {own[0], above[3], either(beyond, above[2])};
        case 2:
            return {left[3], own[0], is_wide ? left[1] : own[1]};
        default:
            return {own[2], own[1], own[0]};
        }
    }

    /// Halves round away from zero.
    static Point scaled(const Motion &motion, const std::array<std::int64_t, 2> &scales) {
        const std::int64_t scale = scales[motion.reference & 1];
        return {(motion.x * scale + 256 + (motion.x >> 15)) >> 9,
                (motion.y * scale + 256 + (motion.y >> 15)) >> 9};
    }

    /// The corner of their triangle that faces the side of middle length.
    static Point median(Point a, Point b, Point c) {
        const auto side = [](Point p, Point q) { return std::abs(p.x - q.x) + std::abs(p.y - q.y); };
        const std::int64_t ab = side(a, b);
        const std::int64_t bc = side(b, c);
        const std::int64_t middle = std::max(std::min(ab, bc), std::min(std::max(ab, bc), side(c, a)));
        const Point other = middle == bc ? a : b;
        return middle == ab ? c : other;
    }

    Distances own_;
    /// In 512ths: by direction, by the block's reference, and by its neighbour's.
    std::array<std::array<std::array<std::int64_t, 2>, 2>, 2> scales_{};
    std::array<std::int64_t, 2> direct_scales_{};
    std::int64_t mirror_scale_ = 0;
};

} // namespace tilewright::avs
