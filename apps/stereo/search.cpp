// A block's runs go in successive rounds, each of which reads the best so far. Rounds are numbered backwards:
// the even ones write the result, and the odd ones a spare with a slot for each block that has several runs.
#include "apps/stereo/search.h"

#include "apps/common/calls.h"

#include <algorithm>
#include <tilewright_stereo_search.h>

namespace tilewright::stereo {
namespace {

struct Point {
    std::int32_t x, y;
};

/// The origins in each of the generator's images.
struct Item {
    Point own, other, estimate, earlier, run, matches;
};

struct Parameters {
    std::int32_t first, count, has_earlier;
};

template <typename T>
tw_view table_of(const std::vector<T> &rows) {
    return tw_image(rows.data(), TW_I32, sizeof(T) / sizeof(std::int32_t), static_cast<int>(rows.size()), 1);
}

struct Round {
    std::vector<Item> items;
    std::vector<Parameters> parameters;
};

} // namespace

Array estimate_for(const tw_context &context, int columns, int rows) {
    return {context, TW_F32, pieces(2 * columns, block_columns) * block_columns / 2,
            pieces(2 * rows, block_rows) * block_rows / 2};
}

Canvas search(tw_context &context, const Canvas &own, const Canvas &other, const std::vector<Run> &runs,
              const Array *estimate) {
    const int slots_across = pieces(own.columns, block_columns);
    int slots = 0;
    std::vector<Round> rounds;
    for (auto start = runs.begin(); start != runs.end();) {
        const auto end = std::find_if(start, runs.end(),
                                      [&](const Run &run) { return run.x != start->x || run.y != start->y; });
        const auto count = static_cast<std::size_t>(end - start);
        rounds.resize(std::max(rounds.size(), count));
        const Point corner{start->x + frame_columns, start->y + frame_rows};
        const Point slot =
            count > 1 ? Point{slots % slots_across * block_columns, slots / slots_across * block_rows}
                      : Point{};
        slots += count > 1 ? 1 : 0;
        const Point coarse = estimate != nullptr ? Point{start->x / 2, start->y / 2} : Point{};
        for (std::size_t i = 0; i < count; ++i, ++start) {
            Round &round = rounds[i];
            // A run that misses the image altogether sees the frame.
            const int there =
                std::clamp(start->x + start->first, -block_columns - run_length, own.columns + run_length);
            round.items.push_back({.own = corner,
                                   .other = {there + frame_columns, corner.y},
                                   .estimate = coarse,
                                   .earlier = i % 2 == 0 ? slot : corner,
                                   .run = {0, static_cast<int>(round.items.size())},
                                   .matches = i % 2 == 0 ? corner : slot});
            round.parameters.push_back({start->first, start->count, i + 1 < count ? 1 : 0});
        }
    }

    Canvas matches(context, TW_I32, own.columns, own.rows);
    const Array spare(context, TW_I32, slots_across * block_columns,
                      std::max(pieces(slots, slots_across), 1) * block_rows);
    const Array coarse = estimate != nullptr ? *estimate : estimate_for(context, 1, 1);
    const std::array written{matches.view(), &spare.view()};
    for (std::size_t i = rounds.size(); i-- > 0;) {
        const tw_view parameters = table_of(rounds[i].parameters);
        const tw_view items = table_of(rounds[i].items);
        apps::check(tilewright_stereo_search(&context, own.view(), other.view(), &coarse.view(),
                                             written[1 - (i % 2)], &parameters, &items,
                                             estimate != nullptr ? 1 : 0, written[i % 2]),
                    context);
    }
    return matches;
}

} // namespace tilewright::stereo
