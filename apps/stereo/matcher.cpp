#include "apps/stereo/matcher.h"

#include "apps/common/calls.h"
#include "apps/stereo/search.h"

#include <tilewright_stereo_cells.h>
#include <tilewright_stereo_check.h>
#include <tilewright_stereo_describe.h>
#include <tilewright_stereo_fill.h>
#include <tilewright_stereo_planes.h>
#include <tilewright_stereo_refine.h>
#include <utility>

namespace tilewright::stereo {
namespace {

using apps::check;

/// `view` as the rectangle at (x, y) of a larger image.
tw_view placed(tw_view view, int x, int y) {
    view.x = x;
    view.y = y;
    return view;
}

} // namespace

Matcher::Matcher(tw_context &context, std::array<Canvas, 2> pair, Range disparities, int vertical,
                 Heights heights, int level)
    : context_(context), disparities_(disparities), heights_(heights) {
    // The top is the first level whose whole range is cheap to try.
    constexpr int widest_top = 4 * run_length;
    constexpr int least_side = 24;
    if (vertical > 0) {
        vertical_.emplace(vertical);
    }
    std::vector<std::array<Canvas, 2>> pyramid{std::move(pair)};
    while (std::min(pyramid.back()[0].columns, pyramid.back()[0].rows) >= 2 * least_side &&
           (level_ <= level || offsets(0).most - offsets(0).least >= widest_top)) {
        pyramid.push_back(halve(context, pyramid.back(), level_ == 0));
        ++level_;
    }
    for (; level_ > level; --level_) {
        match(std::move(pyramid[level_]), false);
    }
    match(std::move(pyramid[level_]), true);
}

void Matcher::match(std::array<Canvas, 2> pair, bool is_last) {
    const bool is_top = sides_[0].image.columns == 0;
    std::array<std::vector<Run>, 2> runs;
    std::array<Array, 2> estimates;
    for (const int side : {0, 1}) {
        const Side coarse = std::exchange(sides_[side], {});
        const Cells cells(is_top ? Array() : on_host(context_, coarse.cells));
        const Effort finest = side == 0 || vertical_ ? Effort::usual : Effort::checking;
        runs[side] = plan_runs(pair[0].columns, pair[0].rows, offsets(side), is_top ? nullptr : &cells,
                               level_ > 0 ? Effort::thorough : finest);
        estimates[side] = coarse.estimate;
    }
    if (vertical_) {
        pair[1] = vertical_->straighten(context_, pair, level_, runs[1], is_top ? nullptr : &estimates[1]);
    }
    for (const int side : {0, 1}) {
        sides_[side].image = pair[side];
        sides_[side].matches =
            search(context_, pair[side], pair[1 - side], runs[side], is_top ? nullptr : &estimates[side]);
        estimates[side] = {};
    }
    flag_outliers(0);
    if (is_last) {
        sides_[1].matches = {};
        return;
    }
    flag_outliers(1);
    for (const int side : {0, 1}) {
        const Canvas &image = pair[side];
        sides_[side].estimate = estimate_for(context_, image.columns, image.rows);
        fill_and_refine(side, {},
                        apps::part_of(sides_[side].estimate.view(), 0, 0, image.columns, image.rows));
    }
}

void Matcher::flag_outliers(int side) {
    Side &own = sides_[side];
    const int columns = own.image.columns;
    const int rows = own.image.rows;
    own.checked = Canvas(context_, TW_I16, columns, rows);
    check(tilewright_stereo_check(&context_, own.matches.view(), sides_[1 - side].matches.view(), columns,
                                  rows, offsets(side).least, offsets(side).most, own.checked.view()),
          context_);
    own.cells =
        Array(context_, TW_F32, pieces(columns, cell_side), pieces(rows, cell_side), cell::channels, true);
    check(tilewright_stereo_cells(&context_, own.checked.view(), &own.cells.view()), context_);
}

void Matcher::fill_and_refine(int side, Heights heights, const tw_view &result) {
    const Side &own = sides_[side];
    const Array planes(context_, TW_F32, own.cells.view().width, own.cells.view().height, 3, true);
    check(tilewright_stereo_planes(&context_, &own.cells.view(), &planes.view()), context_);

    const Canvas filled(context_, TW_I16, own.image.columns, own.image.rows);
    const int left = frame_columns + result.x - refine_reach;
    const int top = frame_rows + result.y - refine_reach;
    const tw_view needed = placed(apps::part_of(*filled.view(), left, top, result.width + (2 * refine_reach),
                                                result.height + (2 * refine_reach)),
                                  left, top);
    check(tilewright_stereo_fill(&context_, own.image.view(), own.checked.view(), &planes.view(),
                                 (side == 0) == (heights_.scale > 0) ? 1 : 0, &needed),
          context_);
    check(tilewright_stereo_refine(&context_, own.image.view(), sides_[1 - side].image.view(), filled.view(),
                                   own.image.columns, offsets(side).least, offsets(side).most, heights.scale,
                                   heights.offset, &result),
          context_);
}

void Matcher::write(int x, int y, const Results &results) {
    const tw_view heights = placed(results.heights, x, y);
    fill_and_refine(0, {.scale = -heights_.scale, .offset = heights_.offset}, heights);
    if (results.confidence.data == nullptr && results.filled.data == nullptr) {
        return;
    }
    std::array<Array, 2> unwanted;
    std::array notes{results.confidence, results.filled};
    for (const int i : {0, 1}) {
        if (notes[i].data == nullptr) {
            unwanted[i] = Array(context_, i == 0 ? TW_F32 : TW_U8, heights.width, heights.height);
            notes[i] = unwanted[i].view();
        }
        notes[i] = placed(notes[i], x, y);
    }
    check(tilewright_stereo_describe(&context_, sides_[0].matches.view(), sides_[0].checked.view(), &heights,
                                     notes.data(), &notes[1]),
          context_);
}

} // namespace tilewright::stereo
