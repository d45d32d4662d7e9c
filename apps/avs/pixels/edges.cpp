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

/// The rows of cells that a row of macroblocks touches.
struct CellRows {
    std::array<Edges *, 3> luma;
    std::array<Edges *, 2> chroma;
};

/// For each half of the edge on the left of, or above, the two inter blocks at one place across.
template <bool IsVertical, int Across>
[[gnu::always_inline]] inline std::array<bool, 2> moves_apart(const Macroblock &own, const Macroblock &other,
                                                              bool is_b) {
    const auto at = [&](int half) {
        const int block = IsVertical ? (2 * half) + Across : (2 * Across) + half;
        const int beside = block ^ (IsVertical ? 1 : 2);
        return differ(own.motion[forward][block], other.motion[forward][beside]) ||
               (is_b && differ(own.motion[backward][block], other.motion[backward][beside]));
    };
    if (!own.is_whole || !other.is_whole) {
        return {at(0), at(1)};
    }
    const bool is_same = own.motion[forward][0] == other.motion[forward][0] &&
                         own.motion[backward][0] == other.motion[backward][0];
    const bool both = !is_same && at(0);
    return {both, both};
}

template <bool IsVertical, int Across, int Half>
void mark_half(const CellRows &rows, unsigned x, Edges::Limit of_luma, Edges::Limit of_chroma) {
    if constexpr (IsVertical) {
        mark(rows.luma[Half], (2 * x) + Across, lower, of_luma);
        mark(rows.luma[Half + 1], (2 * x) + Across, upper, of_luma);
    } else {
        constexpr Turn on_side = Across == 0 ? left_at_corner : left_at_side;
        mark(rows.luma[Across], (2 * x) + Half, right, of_luma);
        mark(rows.luma[Across], (2 * x) + Half + 1, Half == 0 ? left_within : on_side, of_luma);
    }
    if constexpr (Across == 0 && IsVertical) {
        mark(rows.chroma[Half], x, Half == 0 ? lower : upper, of_chroma);
    } else if constexpr (Across == 0) {
        mark(rows.chroma[0], x + Half, Half == 0 ? right : left_at_corner, of_chroma);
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
    const CellRows rows{{cells(0, 2 * band_row), cells(0, (2 * band_row) + 1), cells(0, (2 * band_row) + 2)},
                        {cells(1, band_row), cells(1, band_row + 1)}};
    const bool is_b = is_b_;

    for (unsigned x = 0; x < row.macroblocks.size(); ++x) {
        const Macroblock &own = row.macroblocks[x];
        const auto filter = [&]<bool IsVertical, int Across>(const Macroblock &other) {
            const bool is_strong = own.is_intra || other.is_intra;
            const auto [first, second] =
                is_strong ? std::array{true, true} : moves_apart<IsVertical, Across>(own, other, is_b);
            if (!first && !second) {
                return;
            }
            const auto &limits = limits_[is_strong ? 1 : 0];
            const Limit of_luma = limits[(own.qp + other.qp + 1) / 2];
            const Limit of_chroma = limits[(chroma_qps[own.qp] + chroma_qps[other.qp] + 1) / 2];
            if (first) {
                mark_half<IsVertical, Across, 0>(rows, x, of_luma, of_chroma);
            }
            if (second) {
                mark_half<IsVertical, Across, 1>(rows, x, of_luma, of_chroma);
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
