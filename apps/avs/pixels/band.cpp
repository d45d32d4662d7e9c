#include "apps/avs/pixels/band.h"

#include "apps/avs/syntax/tables.h"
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

void Band::add_inter(const Macroblock &macroblock, const Row &row, int column) {
    const bool is_whole = macroblock.is_whole;
    const int side = is_whole ? 16 : 8;
    Blocks::List &luma = blocks_.list(false, is_whole);
    Blocks::List &chroma = blocks_.list(true, is_whole);
    for (int block = 0; block < (is_whole ? 1 : 4); ++block) {
        // The first image is a P picture's newer reference, or a B picture's forward one.
        const Motion &ahead = macroblock.motion[forward][block];
        const Motion &behind = macroblock.motion[backward][block];
        const std::array motions{ahead.reference == 0 ? ahead : Motion{}, ahead.reference == 1 ? ahead : behind};
        const std::uint8_t references = (motions[0].reference >= 0 ? 1 : 0) | (motions[1].reference >= 0 ? 2 : 0);
        const Point within{block % 2 * 8, block / 2 * 8};
        const Point place = Point{16 * column, 16 * row.y} + within;

        const auto add = [&]<int Plane>(Blocks::List &list, unsigned coded) {
            constexpr Interpolation how = interpolations[Plane == 0 ? 0 : 1];
            constexpr int scale = Plane == 0 ? 0 : 1;
            const auto moved = [&](const Motion &motion) {
                return frame_.at(Plane) +
                       Point{how.moved(place.x >> scale, motion.x, side >> scale, frame_.columns() * Atlas::side(Plane)),
                             how.moved(place.y >> scale, motion.y, side >> scale, frame_.rows() * Atlas::side(Plane))};
            };
            const auto fractions = [&](const Motion &motion) {
                return std::array{how.fraction(motion.x), how.fraction(motion.y)};
            };
            Mode &mode = list.modes.emplace_back();
            mode.fractions = {fractions(motions[0]), fractions(motions[1])};
            mode.references = references;
            mode.coded = coded;
            mode.is_weighted = macroblock.is_weighted;
            mode.weights = row.weights[scale];
            const Point to = atlas_.at(Plane, column, rows_) + Point{within.x >> scale, within.y >> scale};
            list.add({moved(motions[0]), moved(motions[1])}, to, to);
        };
        add.operator()<0>(luma, is_whole ? macroblock.coded & 15 : macroblock.coded >> block & 1);
        add.operator()<1>(chroma, macroblock.coded >> 4 & 1);
        add.operator()<2>(chroma, macroblock.coded >> 5);
        for (int i = 0; i < 2; ++i) {
            const int last = std::max(place.y + side + (motions[i].y >> 2) + 4, 1);
            needs_[i] = std::max(needs_[i], motions[i].reference >= 0 ? last : 0);
        }
    }
}

void Band::add(const Row &row) {
    for (int column = 0; column < atlas_.columns(); ++column) {
        const Macroblock &macroblock = row.macroblocks[column];
        for (unsigned left = macroblock.coded; left != 0; left &= left - 1) {
            const int block = std::countr_zero(left);
            (macroblock.is_intra ? intra_transforms_ : inter_transforms_)
                .push_back({{0, block_count_++},
                            {0, block < 4 ? macroblock.qp : chroma_qps[macroblock.qp]},
                            atlas_.of_block(block, column, rows_)});
        }
        if (macroblock.is_intra) {
            const bool has_above = row.above != nullptr && !macroblock.is_blank;
            intra_.push_back({column, rows_, macroblock.modes, macroblock.chroma_mode, macroblock.coded,
                              column > 0 && !macroblock.is_blank, has_above,
                              has_above && column + 1 < atlas_.columns()});
        } else {
            add_inter(macroblock, row, column);
        }
    }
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
    transform(is_apart ? tw_context{.threads = 1} : beside_spes(context_), intra_transforms_, host_residual_.view());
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
                               part(-Atlas::beside, top, Atlas::beside, height), part(width, top, Atlas::beside, height)};
        tw_context context = beside_spes(context_);
        apps::check(tilewright_avs_sides(&context, views.data(), &views[1], &views[2], &views[3]), context);
        const int across = width + (2 * margin);
        if (top == 0) {
            extend(context_, part(-margin, 0, across, 1), {}, part(-margin, -margin, across, margin));
        }
        if (is_last) {
            extend(context_, part(-margin, top + height - 1, across, 1), {}, part(-margin, top + height, across, margin));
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
            return apps::part_of(samples_.view(), 0, atlas_.at(plane, 0, row).y - 4, samples_.view().width, 4);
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
