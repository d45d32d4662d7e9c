#include "apps/stereo/scene.h"

#include "apps/common/calls.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tilewright::stereo {
namespace {

/// The most that a Matcher holds at once.
constexpr int matcher_bytes = 24;
/// The share of the whole job that finding the range takes.
constexpr double range_share = 0.15;

/// Goes over the tiles of a scene.
class Pass {
public:
    Pass(tw_context &context, const Scene &scene, const tw_stereo_options &options, Margins margins)
        : context_(context), scene_(scene), options_(options),
          tiles_(cut_into_tiles(scene.width, scene.height, margins,
                                options.memory > 0 ? options.memory : default_memory,
                                matcher_bytes + scene.bytes_a_pixel)) {}

    /// Calls job(tile, pair) for each, with no pair where an image has no texture. Progress goes from `start`
    /// to `end`.
    template <typename Job>
    void run(double start, double end, const Job &job) {
        std::array<bool, 2> has_texture{};
        for (std::size_t i = 0; i < tiles_.size(); ++i) {
            report(std::lerp(start, end, static_cast<double>(i) / static_cast<double>(tiles_.size())));
            std::optional<std::array<Canvas, 2>> pair(std::in_place);
            for (const int side : {0, 1}) {
                std::optional<Canvas> canvas =
                    prepare(context_, scene_.read(side, tiles_[i].whole), scene_.no_data[side]);
                has_texture[side] = has_texture[side] || canvas;
                if (canvas && pair) {
                    (*pair)[side] = std::move(*canvas);
                } else {
                    pair.reset();
                }
            }
            job(tiles_[i], std::move(pair));
        }
        for (const int side : {0, 1}) {
            if (!has_texture[side]) {
                throw Error(fmt::format(
                    "the {} image has no texture to match: each of its rows is flat or has no data",
                    side == 0 ? "left" : "right"));
            }
        }
        report(end);
    }

private:
    void report(double share) const {
        if (options_.progress != nullptr && options_.progress(options_.user, share) != 0) {
            throw apps::Failure(TW_CANCELLED, "cancelled");
        }
    }

    tw_context &context_;
    const Scene &scene_;
    const tw_stereo_options &options_;
    std::vector<Tile> tiles_;
};

Heights heights_of(const tw_stereo_options &options) {
    return {.scale = options.height_scale == 0 ? 1 : static_cast<float>(options.height_scale),
            .offset = static_cast<float>(options.height_offset)};
}

/// Calls visit(x, y) for the cells whose corners lie in the tile's part.
template <typename Visit>
void each_cell(const Tile &tile, int level, const Visit &visit) {
    const int side = cell_side << level;
    const int left = tile.part.x - tile.whole.x;
    const int top = tile.part.y - tile.whole.y;
    for (int y = pieces(top, side); y < pieces(top + tile.part.height, side); ++y) {
        for (int x = pieces(left, side); x < pieces(left + tile.part.width, side); ++x) {
            visit(x, y);
        }
    }
}

template <typename T>
void set_all(const tw_context &context, const tw_view &view, T value) {
    if (view.data != nullptr) {
        const Array values(tw_context{}, view.type, view.width, view.height);
        for (int y = 0; y < view.height; ++y) {
            std::fill_n(apps::row_of<T>(values.view(), y), view.width, value);
        }
        apps::copy(context, values.view(), view);
    }
}

Range find_range(tw_context &context, const Scene &scene, const tw_stereo_options &options, double share) {
    constexpr std::int64_t most_pixels = 512 * 512;
    constexpr int most_level = 3;
    int level = 1;
    while (level < most_level && (std::int64_t{scene.width} * scene.height) >> (2 * level) > most_pixels) {
        ++level;
    }
    const int reach = std::min<int>(scene.width * 2 / 3, TW_STEREO_MAX_DISPARITY);
    std::vector<int> least;
    std::vector<int> most;
    const auto survey = [&](const Tile &tile, std::optional<std::array<Canvas, 2>> pair) {
        if (!pair) {
            return;
        }
        const Matcher matcher(context, std::move(*pair), {-reach, reach}, options.vertical,
                              heights_of(options), level);
        const Cells cells = matcher.cells();
        each_cell(tile, matcher.level(), [&](int x, int y) {
            if (cells.is_sure(x, y)) {
                const Range found = cells.range(x, y, 1 << matcher.level()).reversed();
                least.push_back(found.least);
                most.push_back(found.most);
            }
        });
    };
    Pass(context, scene, options, {.columns = reach, .rows = 0}).run(0, share, survey);
    if (least.empty()) {
        throw Error(fmt::format(
            "nothing matches at disparities from {} to {}, so no range was found. Is the pair rectified?",
            -reach, reach));
    }
    std::ranges::sort(least);
    std::ranges::sort(most, std::greater());
    const std::size_t strays = least.size() / 1000;
    const int room = ((most[strays] - least[strays]) / 4) + (2 << level);
    return {std::max<int>(least[strays] - room, -TW_STEREO_MAX_DISPARITY),
            std::min<int>(most[strays] + room, TW_STEREO_MAX_DISPARITY)};
}

} // namespace

void check_options(const tw_stereo_options &options) {
    if (options.has_range != 0 && options.min_disparity > options.max_disparity) {
        throw UsageError(fmt::format("the range {}:{} is empty: its minimum is above its maximum",
                                     options.min_disparity, options.max_disparity));
    }
    if (options.has_range != 0 && (options.min_disparity < -TW_STEREO_MAX_DISPARITY ||
                                   options.max_disparity > TW_STEREO_MAX_DISPARITY)) {
        throw UsageError(fmt::format("the range {}:{} passes the limit of {} pixels either way",
                                     options.min_disparity, options.max_disparity,
                                     int{TW_STEREO_MAX_DISPARITY}));
    }
    if (options.vertical < 0 || options.vertical > TW_STEREO_MAX_VERTICAL) {
        throw UsageError(fmt::format("the vertical search is {} rows, and must be from 0 to {}",
                                     options.vertical, int{TW_STEREO_MAX_VERTICAL}));
    }
    if (const Heights heights = heights_of(options);
        !std::isnormal(heights.scale) || !std::isfinite(heights.offset)) {
        throw UsageError(fmt::format(
            "the height's scale and offset are {} and {}, and must be finite numbers that f32 holds",
            options.height_scale, options.height_offset));
    }
    if (options.memory < 0) {
        throw UsageError(fmt::format("the memory is {} bytes, and must not be negative", options.memory));
    }
}

Range find_range(tw_context &context, const Scene &scene, const tw_stereo_options &options) {
    check_options(options);
    return find_range(context, scene, options, 1);
}

Outcome match(tw_context &context, const Scene &scene, const tw_stereo_options &options) {
    check_options(options);
    const double start = options.has_range != 0 ? 0 : range_share;
    const Range range = options.has_range != 0 ? Range{options.min_disparity, options.max_disparity}
                                               : find_range(context, scene, options, start);
    std::int64_t good = 0;
    bool is_sure = false;
    const auto match_tile = [&](const Tile &tile, std::optional<std::array<Canvas, 2>> pair) {
        if (!pair) {
            const Results results = scene.results(tile.part);
            set_all(context, results.heights, NAN);
            set_all(context, results.confidence, 0.F);
            set_all(context, results.filled, std::uint8_t{0});
            scene.written(tile.part);
            return;
        }
        Matcher matcher(context, std::move(*pair), range, options.vertical, heights_of(options));
        const Cells cells = matcher.cells();
        each_cell(tile, 0, [&](int x, int y) {
            good += cells.count(x, y);
            is_sure = is_sure || cells.is_sure(x, y);
        });
        matcher.write(tile.part.x - tile.whole.x, tile.part.y - tile.whole.y, scene.results(tile.part));
        scene.written(tile.part);
    };
    Pass(context, scene, options, margins_for(range, options.vertical)).run(start, 1, match_tile);
    if (!is_sure) {
        throw Error(fmt::format(
            "nothing matches at disparities from {} to {}. Is the pair rectified, and does it have texture?",
            range.least, range.most));
    }
    return {.disparities = range,
            .matched = std::min(static_cast<double>(good) / scene.width / scene.height, 1.0)};
}

} // namespace tilewright::stereo
