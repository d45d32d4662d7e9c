#include "apps/avs/pixels/edges.h"

#include "apps/avs/pixels/blocks.h"
#include "apps/avs/syntax/tables.h"
#include "apps/common/calls.h"

#include <tilewright_avs_loop_filter.h>
#include <utility>

namespace tilewright::avs {
namespace {

/// Another reference, or a whole sample apart.
bool differ(const Motion &a, const Motion &b) {
    const auto is_far = [](int distance) { return static_cast<unsigned>(distance + 3) > 6 ? 1 : 0; };
    return (is_far(a.x - b.x) | is_far(a.y - b.y) | (a.reference ^ b.reference)) != 0;
}

/// `row` is the cell's row of strips.
void mark(Edges *row, unsigned cell, Turn turn, Edges::Limit limit) {
    Edges &edges = row[cell / Edges::cells];
    edges.turns |= 1 << turn;
    edges.limits[turn][cell % Edges::cells] = limit;
}

void clear(Edges &edges) {
    for (unsigned left = std::exchange(edges.turns, 0); left != 0; left &= left - 1) {
        edges.limits[std::countr_zero(left)] = {};
    }
}

} // namespace

LoopFilter::LoopFilter(const Atlas &band) : band_(band), edges_(index(1, 0, band.rows() + 1)) {
    for (Edges &edges : std::span(edges_).subspan(index(1, 0, 0))) {
        edges.is_chroma = 1;
    }
}

int LoopFilter::index(int plane, int strip, int cell_row) const {
    return (plane == 0 ? 0 : ((2 * band_.rows()) + 1) * band_.strips(0)) + (cell_row * band_.strips(plane)) +
           strip;
}

void LoopFilter::begin_picture(const PictureHeader &header) {
    is_on_ = header.is_filtered;
    is_b_ = header.type == 'B';
    for (int qp = 0; qp < 64; ++qp) {
        const int for_alpha = std::clamp(qp + header.alpha_offset, 0, 63);
        const std::uint8_t beta = betas[std::clamp(qp + header.beta_offset, 0, 63)];
        limits_[0][qp] = {alphas[for_alpha], beta, clips[for_alpha]};
        limits_[1][qp] = {alphas[for_alpha], beta, Edges::strong};
    }
}

void LoopFilter::add(const Row &row, int band_row) {
    if (!is_on_) {
        return;
    }
    const auto cells = [&](int plane, int cell_row) { return &edges_[index(plane, 0, cell_row)]; };
    const std::array luma{cells(0, 2 * band_row), cells(0, (2 * band_row) + 1), cells(0, (2 * band_row) + 2)};
    const std::array chroma{cells(1, band_row), cells(1, band_row + 1)};
    const bool is_b = is_b_;

    for (unsigned x = 0; x < row.macroblocks.size(); ++x) {
        const Macroblock &own = row.macroblocks[x];
        // The edge on the left of, or above, the two blocks at one place across.
        const auto filter = [&]<bool IsVertical, int Across>(const Macroblock &other) {
            if (own.is_whole && other.is_whole && !own.is_intra &&
                own.motion[forward][0] == other.motion[forward][0] &&
                own.motion[backward][0] == other.motion[backward][0]) {
                return;
            }
            const auto is_filtered = [&](int half) {
                const int block = IsVertical ? (2 * half) + Across : (2 * Across) + half;
                const int beside = block ^ (IsVertical ? 1 : 2);
                return differ(own.motion[forward][block], other.motion[forward][beside]) ||
                       (is_b && differ(own.motion[backward][block], other.motion[backward][beside]));
            };
            const bool is_strong = own.is_intra || other.is_intra;
            const bool first = is_strong || is_filtered(0);
            const bool second = is_strong || (own.is_whole && other.is_whole ? first : is_filtered(1));
            if (!first && !second) {
                return;
            }
            const Limit of_luma = limits_[is_strong ? 1 : 0][(own.qp + other.qp + 1) / 2];
            const Limit of_chroma =
                limits_[is_strong ? 1 : 0][(chroma_qps[own.qp] + chroma_qps[other.qp] + 1) / 2];
            const auto mark_half = [&](int half) {
                if constexpr (IsVertical) {
                    mark(luma[half], (2 * x) + Across, lower, of_luma);
                    mark(luma[half + 1], (2 * x) + Across, upper, of_luma);
                } else {
                    constexpr Turn on_side = Across == 0 ? left_at_corner : left_at_side;
                    mark(luma[Across], (2 * x) + half, right, of_luma);
                    mark(luma[Across], (2 * x) + half + 1, half == 0 ? left_within : on_side, of_luma);
                }
                if constexpr (Across == 0 && IsVertical) {
                    mark(chroma[half], x, half == 0 ? lower : upper, of_chroma);
                } else if constexpr (Across == 0) {
                    mark(chroma[0], x + half, half == 0 ? right : left_at_corner, of_chroma);
                }
            };
            if (first) {
                mark_half(0);
            }
            if (second) {
                mark_half(1);
            }
        };
        if (x > 0) {
            filter.operator()<true, 0>(row.macroblocks[x - 1]);
        }
        if (row.above != nullptr) {
            filter.operator()<false, 0>(row.above[x]);
        }
        if (!own.is_whole) {
            filter.operator()<true, 1>(own);
            filter.operator()<false, 1>(own);
        }
    }
}

void LoopFilter::run(tw_context context, const tw_view &band, int rows, const Atlas &atlas,
                     const tw_view &frame, int first_row) {
    const bool is_last = first_row + rows == atlas.rows();
    const auto cell_rows = [&](int plane) { return rows * Atlas::side(plane) / 8; };
    items_.clear();
    for (int kind = 0; kind < 2; ++kind) {
        for (int y = 0; y < cell_rows(kind) + (is_last ? 1 : 0); ++y) {
            for (int plane = kind; plane <= 2 * kind; ++plane) {
                for (int strip = 0; strip < band_.strips(plane); ++strip) {
                    const Point corner{(strip * Atlas::strip) - 4, (8 * y) - 4};
                    items_.push_back({band_.at(plane) + corner,
                                      {0, index(plane, strip, y)},
                                      atlas.at(plane, 0, first_row) + corner});
                }
            }
        }
    }
    context = beside_spes(context);
    const tw_view edges = view_of(edges_, TW_U8);
    const tw_view items = view_of(items_, TW_I32);
    apps::check(tilewright_avs_loop_filter(&context, &band, &edges, &items, &frame), context);

    for (int plane = 0; plane < 2; ++plane) {
        const auto from = [&](int cell_row) { return edges_.begin() + index(plane, 0, cell_row); };
        const int carried = cell_rows(plane);
        std::for_each(from(0), from(carried + (is_last ? 1 : 0)), clear);
        for (auto own = from(carried), next = from(0); own != from(carried + 1); ++own, ++next) {
            next->limits[upper] = own->limits[upper];
            next->turns = own->turns;
            clear(*own);
        }
    }
}

} // namespace tilewright::avs
