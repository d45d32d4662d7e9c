#include "apps/avs/pixels/band.h"

#include "apps/avs/syntax/tables.h"
#include "apps/avs/tuned.h"
#include "apps/common/calls.h"

#include <climits>
#include <tilewright_avs_sides.h>
#include <tilewright_avs_transform.h>

namespace tilewright::avs {
namespace {

constexpr auto steps = [] {
    std::array<std::array<std::int32_t, 2>, 64> all{};
    for (std::size_t qp = 0; qp < all.size(); ++qp) {
        all[qp] = {step_factors[qp], step_shifts[qp]};
    }
    return all;
}();

} // namespace

int Band::height(const tw_context &context, const Atlas &frame) {
    constexpr int macroblocks = 256;
    const bool is_whole = context.target == TW_CUDA || context.target == TW_SPU;
    return is_whole ? frame.rows() : std::clamp(macroblocks / frame.columns(), 1, frame.rows());
}

Band::Band(const tw_context &context, const Atlas &frame)
    : context_(context), frame_(frame), atlas_(frame.columns(), height(context, frame)),
      samples_(atlas_.allocate(context, TW_U8)), residual_(atlas_.allocate(context, TW_I16)),
      host_samples_(context.target == TW_CUDA ? atlas_.allocate({}, TW_U8) : samples_),
      host_residual_(context.target == TW_CUDA ? atlas_.allocate({}, TW_I16) : residual_),
      levels_(new Levels[6 * atlas_.columns() * atlas_.rows()]), filter_(atlas_) {}

void Band::begin_picture(const PictureHeader &header) {
    first_row_ = 0;
    filter_.begin_picture(header);
}

/// Its blocks all have `Side` in luma.
template <int Side>
void Band::add_inter(const Macroblock &macroblock, const Places &places, const Row &row, int column) {
    constexpr bool is_whole = Side == 16;
    for (int block = 0; block < (is_whole ? 1 : 4); ++block) {
        // The first image is a P picture's newer reference, or a B picture's forward one.
        const Motion ahead = macroblock.motion[forward][block];
        const Motion second = ahead.reference == 1 ? ahead : macroblock.motion[backward][block];
        const int references = (ahead.reference == 0 ? 1 : 0) | (second.reference >= 0 ? 2 : 0);
        const Pairs vectors{ahead.x, ahead.y, second.x, second.y};
        const Point place{(16 * column) + (block % 2 * 8), (16 * row.y) + (block / 2 * 8)};
        const Point of_chroma{place.x >> 1, place.y >> 1};
        const Pairs in_luma = interpolations[0].moved(place, vectors, Side, places.size);
        const Pairs in_chroma = interpolations[1].moved(of_chroma, vectors, Side / 2, places.size >> 1);

        const auto add = [&](int plane, Point to, Pairs from, int coded) {
            Blocks::List &list = blocks_.list(plane != 0, is_whole);
            Mode &mode = list.add_mode(vectors, references);
            mode.coded = coded;
            mode.is_weighted = macroblock.is_weighted ? 1 : 0;
            mode.weights = row.weights[plane == 0 ? 0 : 1];
            list.add(from + places.in_frame[plane], to + places.in_band[plane], to + places.in_band[plane]);
        };
        add(0, place, in_luma, is_whole ? macroblock.coded & 15 : macroblock.coded >> block & 1);
        add(1, of_chroma, in_chroma, macroblock.coded >> 4 & 1);
        add(2, of_chroma, in_chroma, macroblock.coded >> 5);

        // With the rows that chroma reads beyond a block.
        const Pairs ends = greatest(in_luma + (Side + 4), Pairs{} + 1);
        needs_[0] = std::max(needs_[0], ends[1] & -(references & 1));
        needs_[1] = std::max(needs_[1], ends[3] & -(references >> 1));
    }
}

void Band::add_macroblocks(const Row &row) {
    Places places{.size = twice({16 * frame_.columns(), 16 * frame_.rows()})};
    for (int plane = 0; plane < 3; ++plane) {
        places.in_frame[plane] = twice(frame_.at(plane));
        places.in_band[plane] = atlas_.at(plane, 0, -first_row_);
    }
    const Atlas atlas = atlas_;
    for (int column = 0; column < atlas.columns(); ++column) {
        const Macroblock &macroblock = row.macroblocks[column];
        for (unsigned left = macroblock.coded; left != 0; left &= left - 1) {
            const int block = std::countr_zero(left);
            (macroblock.is_intra ? intra_transforms_ : inter_transforms_).emplace_back() = {
                {0, block_count_++},
                {0, block < 4 ? macroblock.qp : chroma_qps[macroblock.qp]},
                atlas.of_block(block, column, rows_)};
        }
        if (macroblock.is_intra) {
            const bool has_above = row.above != nullptr && !macroblock.is_blank;
            intra_.emplace_back() = {column,           rows_,
                                     macroblock.modes, macroblock.chroma_mode,
                                     macroblock.coded, column > 0 && !macroblock.is_blank,
                                     has_above,        has_above && column + 1 < atlas.columns()};
        } else if (macroblock.is_whole) {
            add_inter<16>(macroblock, places, row, column);
        } else {
            add_inter<8>(macroblock, places, row, column);
        }
    }
}

void Band::add(const Row &row) {
    run_tuned([&] { add_macroblocks(row); });
    filter_.add(row, rows_++);
}

void Band::transform(tw_context context, std::vector<Transform> &items, const tw_view &residual) {
    if (items.empty()) {
        return;
    }
    const tw_view levels = view_of(levels_.get(), block_count_, TW_I16);
    const tw_view table = view_of(steps.data(), steps.size(), TW_I32);
    const tw_view list = view_of(items, TW_I32);
    apps::check(tilewright_avs_transform(&context, &levels, &table, &list, &residual), context);
    items.clear();
}

void Band::reconstruct_intra_macroblocks(bool has_inter) {
    if (intra_.empty()) {
        return;
    }
    const bool is_apart = context_.target == TW_CUDA;
    transform(is_apart ? tw_context{.threads = 1} : beside_spes(context_), intra_transforms_,
              host_residual_.view());
    if (is_apart && has_inter) {
        apps::copy(context_, samples_.view(), host_samples_.view());
    }
    reconstruct_intra(intra_, atlas_, host_residual_.view(), host_samples_.view());
    if (is_apart) {
        apps::copy(context_, host_samples_.view(), samples_.view());
    }
    intra_.clear();
}

void Band::fill_margins(const tw_view &frame) const {
    const bool is_last = first_row_ + rows_ == frame_.rows();
    for (int plane = 0; plane < 3; ++plane) {
        const int margin = Atlas::margin(plane);
        const int width = frame_.columns() * Atlas::side(plane);
        const int top = std::max((first_row_ * Atlas::side(plane)) - 4, 0);
        const int height = ((first_row_ + rows_) * Atlas::side(plane)) - (is_last ? 0 : 4) - top;
        const auto part = [&](int x, int y, int part_width, int part_height) {
            const Point corner = frame_.at(plane) + Point{x, y};
            return apps::part_of(frame, corner.x, corner.y, part_width, part_height);
        };
        const std::array views{part(0, top, 1, height), part(width - 1, top, 1, height),
                               part(-Atlas::beside, top, Atlas::beside, height),
                               part(width, top, Atlas::beside, height)};
        tw_context context = beside_spes(context_);
        apps::check(tilewright_avs_sides(&context, views.data(), &views[1], &views[2], &views[3]), context);
        const int across = width + (2 * margin);
        if (top == 0) {
            extend(context_, part(-margin, 0, across, 1), {}, part(-margin, -margin, across, margin));
        }
        if (is_last) {
            extend(context_, part(-margin, top + height - 1, across, 1), {},
                   part(-margin, top + height, across, margin));
        }
    }
}

int Band::reconstruct(const std::array<tw_view, 2> &references, const tw_view &frame) {
    const bool has_inter = !blocks_.is_empty();
    transform(beside_spes(context_), inter_transforms_, residual_.view());
    blocks_.predict(context_, references, residual_.view(), samples_.view());
    reconstruct_intra_macroblocks(has_inter);
    filter_.run(context_, samples_.view(), rows_, frame_, frame, first_row_);
    fill_margins(frame);

    first_row_ += rows_;
    const bool is_last = first_row_ == frame_.rows();
    // The next band filters the last four rows, and predicts from the last.
    for (const int plane : {0, 1}) {
        const auto rows_above = [&](int row) {
            return apps::part_of(samples_.view(), 0, atlas_.at(plane, 0, row).y - 4, samples_.view().width,
                                 4);
        };
        if (!is_last) {
            apps::copy(context_, rows_above(rows_), rows_above(0));
        }
    }
    rows_ = block_count_ = 0;
    needs_ = {};
    return is_last ? INT_MAX : (16 * first_row_) - 8;
}

} // namespace tilewright::avs
