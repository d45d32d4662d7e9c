#include "apps/stereo/vertical.h"

#include "apps/common/calls.h"
#include "apps/stereo/search.h"

#include <algorithm>
#include <cmath>
#include <tilewright_stereo_agreement.h>
#include <tilewright_stereo_straighten.h>

namespace tilewright::stereo {
namespace {

/// A value for each cell, row after row.
using Field = std::vector<float>;

/// The sum over the cells that are up to `reach` away.
Field summed(Field field, int columns, int reach) {
    const int rows = static_cast<int>(field.size()) / columns;
    for (const bool is_down : {false, true}) {
        Field sums(field.size());
        const int stride = is_down ? columns : 1;
        for (int i = 0; i < columns * rows; ++i) {
            const int place = is_down ? i / columns : i % columns;
            const int last = (is_down ? rows : columns) - 1;
            for (int step = -std::min(reach, place); step <= std::min(reach, last - place); ++step) {
                sums[i] += field[i + (step * stride)];
            }
        }
        field = std::move(sums);
    }
    return field;
}

Canvas moved(tw_context &context, const Canvas &canvas, const Field &shifts, int columns, float more,
             int reach) {
    const int rows = static_cast<int>(shifts.size()) / columns;
    const Array table(tw_context{}, TW_I16, pieces(canvas.view()->width, cell_side),
                      pieces(canvas.view()->height, cell_side));
    for (int y = 0; y < table.view().height; ++y) {
        for (int x = 0; x < table.view().width; ++x) {
            const int i = (std::clamp(y - (frame_rows / cell_side), 0, rows - 1) * columns) +
                          std::clamp(x - (frame_columns / cell_side), 0, columns - 1);
            apps::row_of<std::int16_t>(table.view(), y)[x] =
                static_cast<std::int16_t>(std::lround((shifts[i] + more) * shift_steps));
        }
    }
    Canvas straight(context, TW_I16, canvas.columns, canvas.rows);
    apps::check(tilewright_stereo_straighten(&context, canvas.view(), &table.view(), reach, straight.view()),
                context);
    return straight;
}

Field agreement(tw_context &context, const Canvas &matches) {
    const Array scores(context, TW_F32, pieces(matches.columns, cell_side), pieces(matches.rows, cell_side));
    apps::check(tilewright_stereo_agreement(&context, matches.view(), &scores.view()), context);
    Field field(static_cast<std::size_t>(scores.view().width) * scores.view().height);
    apps::copy(context, scores.view(),
               tw_image(field.data(), TW_F32, scores.view().width, scores.view().height, 1));
    return field;
}

} // namespace

Canvas VerticalSearch::straighten(tw_context &context, const std::array<Canvas, 2> &pair, int level,
                                  const std::vector<Run> &runs, const Array *estimate) {
    constexpr int window = 8;
    const int columns = pieces(pair[1].columns, cell_side);
    const int reach = pieces(reach_, 1 << level);
    const int tries = shifts_.empty() ? reach + 1 : 1;
    Field shifts(static_cast<std::size_t>(columns) * pieces(pair[1].rows, cell_side));
    for (std::size_t i = 0; i < shifts.size() && !shifts_.empty(); ++i) {
        shifts[i] = 2 * shifts_[(i / columns / 2 * columns_) + (i % columns / 2)];
    }

    std::vector<Field> scores;
    for (int more = -tries; more <= tries; ++more) {
        const Canvas tried = moved(context, pair[1], shifts, columns, static_cast<float>(more), reach + 2);
        scores.push_back(
            summed(agreement(context, search(context, tried, pair[0], runs, estimate)), columns, window));
    }
    // Each cell's vote counts by how sharp its peak is, so that flat areas follow their surroundings.
    Field votes(shifts.size());
    Field weights(shifts.size());
    for (std::size_t i = 0; i < shifts.size(); ++i) {
        int best = tries;
        for (int n = 1; n < 2 * tries; ++n) {
            best = scores[n][i] > scores[best][i] ? n : best;
        }
        const float before = scores[best - 1][i];
        const float after = scores[best + 1][i];
        weights[i] = std::max((2 * scores[best][i]) - before - after, 0.F) + 1;
        votes[i] = weights[i] * (shifts[i] + static_cast<float>(best - tries) +
                                 std::clamp((after - before) / (2 * weights[i]), -1.F, 1.F));
    }
    votes = summed(votes, columns, window / 2);
    weights = summed(weights, columns, window / 2);
    const float most = static_cast<float>(reach_) / static_cast<float>(1 << level);
    for (std::size_t i = 0; i < shifts.size(); ++i) {
        shifts[i] = std::clamp(votes[i] / weights[i], -most, most);
    }
    shifts_ = std::move(shifts);
    columns_ = columns;
    return moved(context, pair[1], shifts_, columns, 0, reach + 2);
}

} // namespace tilewright::stereo
