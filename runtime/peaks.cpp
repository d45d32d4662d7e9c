#include "runtime/peaks.h"

#include "runtime/arguments.h"
#include "runtime/layout.h"
#include "runtime/names.h"

#include <cmath>
#include <cstring>
#include <utility>

namespace tilewright::runtime {
namespace {

struct Rule {
    bool corners; ///< Or else matches.
    float sign;   ///< Makes the best score the highest.
    double quality, distance;
};

struct Candidate {
    float score;
    std::int32_t x, y;
    std::int32_t next_in_cell;
};

class Picker {
public:
    Picker(Call &call, const tw_view &view, const Rule &rule)
        : call_(call), view_(view), layout_(Layout::of(view)), rule_(rule) {}

    tw_status pick(std::span<tw_peak> peaks, std::int32_t &count) {
        // Picked points are filed in cells no smaller than the distance, and no more numerous than they can
        // be.
        const double area = static_cast<double>(view_.width) * view_.height;
        cell_ = std::max({rule_.distance, std::sqrt(area / static_cast<double>(peaks.size() + 1)), 1.0});
        cells_across_ = cell_of(view_.width) + 2;
        const std::int64_t cells = cells_across_ * (cell_of(view_.height) + 2);
        cells_ = call_.allocate<std::int32_t>(cells);
        picked_ = call_.allocate<Candidate>(
            static_cast<std::int64_t>(std::min(area, static_cast<double>(peaks.size()))));
        auto *first = call_.allocate<Candidate>(static_cast<std::int64_t>(area));
        if (cells_ == nullptr || picked_ == nullptr || first == nullptr) {
            return TW_OUT_OF_MEMORY;
        }
        std::fill_n(cells_, cells, -1);

        const auto is_worse = [&](const Candidate &a, const Candidate &b) {
            return a.score != b.score ? a.score < b.score
                                      : (std::pair(a.y, a.x) < std::pair(b.y, b.x)) == rule_.corners;
        };
        Candidate *end = find_candidates(first);
        std::make_heap(first, end, is_worse);
        while (end != first && count < std::ssize(peaks)) {
            std::pop_heap(first, end--, is_worse);
            if (!is_crowded(*end)) {
                std::int32_t &cell = cells_[(cell_of(end->y) * cells_across_) + cell_of(end->x)];
                picked_[count] = *end;
                picked_[count].next_in_cell = std::exchange(cell, count);
                peaks[count++] = peak_of(*end);
            }
        }
        return TW_OK;
    }

private:
    /// NaN outside the view.
    [[nodiscard]] float at(std::int64_t x, std::int64_t y) const {
        float score = NAN;
        if (x >= 0 && y >= 0 && x < view_.width && y < view_.height) {
            std::memcpy(&score, layout_.data + (y * layout_.stride[1]) + (x * layout_.stride[0]),
                        sizeof score);
        }
        return rule_.sign * score;
    }

    [[nodiscard]] float threshold() const {
        float best = 0;
        for (int y = 0; y < view_.height; ++y) {
            for (int x = 0; x < view_.width; ++x) {
                best = std::max(best, at(x, y));
            }
        }
        return static_cast<float>(best * rule_.quality);
    }

    [[nodiscard]] bool is_local_best(int x, int y, float score) const {
        constexpr std::array<std::array<int, 2>, 8> around{
            {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};
        return std::ranges::none_of(around,
                                    [&](const auto &step) { return at(x + step[0], y + step[1]) > score; });
    }

    Candidate *find_candidates(Candidate *next) const {
        const float least = rule_.corners ? threshold() : -HUGE_VALF;
        const int margin = rule_.corners ? 1 : 0;
        for (int y = margin; y < view_.height - margin; ++y) {
            for (int x = margin; x < view_.width - margin; ++x) {
                if (const float score = at(x, y); score > least && is_local_best(x, y, score)) {
                    *next++ = {.score = score, .x = x, .y = y};
                }
            }
        }
        return next;
    }

    /// Counted from 1, so that every cell has neighbours.
    [[nodiscard]] std::int64_t cell_of(int coordinate) const {
        return static_cast<std::int64_t>(coordinate / cell_) + 1;
    }

    [[nodiscard]] bool is_crowded(const Candidate &point) const {
        for (int i = 0; i < 9 && rule_.distance > 1; ++i) {
            const std::int64_t cell =
                ((cell_of(point.y) + (i / 3) - 1) * cells_across_) + cell_of(point.x) + (i % 3) - 1;
            for (int other = cells_[cell]; other >= 0; other = picked_[other].next_in_cell) {
                const double dx = picked_[other].x - point.x;
                const double dy = picked_[other].y - point.y;
                if ((dx * dx) + (dy * dy) < rule_.distance * rule_.distance) {
                    return true;
                }
            }
        }
        return false;
    }

    [[nodiscard]] tw_peak peak_of(const Candidate &point) const {
        const auto offset = [&](int dx, int dy) {
            const double before = at(point.x - dx, point.y - dy);
            const double after = at(point.x + dx, point.y + dy);
            const double vertex = (after - before) / (2 * ((2.0 * point.score) - before - after));
            return rule_.corners || !std::isfinite(vertex) ? 0 : vertex;
        };
        return {.x = view_.x + point.x + offset(1, 0),
                .y = view_.y + point.y + offset(0, 1),
                .score = rule_.sign * point.score};
    }

    Call &call_;
    const tw_view &view_;
    Layout layout_;
    Rule rule_;
    double cell_ = 1;
    std::int64_t cells_across_ = 0;
    std::int32_t *cells_ = nullptr;
    Candidate *picked_ = nullptr;
};

tw_status pick(const char *name, tw_context *context, const tw_view *view, const Rule &rule, tw_peak *peaks,
               std::int32_t capacity, std::int32_t *count) {
    tw_context defaults{};
    Call call(context != nullptr ? *context : defaults, name);
    if (view == nullptr || view->data == nullptr || peaks == nullptr || count == nullptr) {
        return call.fail(TW_BAD_ARGUMENT, "the scores, their data, peaks or count is null");
    }
    *count = 0;
    if (view->type != TW_F32 || view->channels != 1 || view->memory != TW_HOST || view->batch > 1) {
        return call.fail(TW_BAD_ARGUMENT,
                         "the scores are %s with %d channels; they must be one image on the host, of "
                         "one f32 channel",
                         type_name(view->type), view->channels);
    }
    if (const bool valid = rule.quality >= 0 && rule.quality <= 1 && rule.distance >= 0 && capacity >= 0;
        !valid) {
        return call.fail(
            TW_BAD_ARGUMENT,
            "quality is %g, distance %g and capacity %d; none may be below 0, nor quality above 1",
            rule.quality, rule.distance, capacity);
    }
    Buffer rectangle{};
    const tw_status status =
        read_rectangle(call, {.name = {"the scores"}, .dimensions = 2}, *view, rectangle);
    return status != TW_OK ? status : Picker(call, *view, rule).pick({peaks, peaks + capacity}, *count);
}

} // namespace
} // namespace tilewright::runtime

tw_status tw_pick_corners(tw_context *context, const tw_view *response, double quality, double distance,
                          tw_peak *peaks, int32_t capacity, int32_t *count) {
    return tilewright::runtime::pick("tw_pick_corners", context, response,
                                     {.corners = true, .sign = 1, .quality = quality, .distance = distance},
                                     peaks, capacity, count);
}

tw_status tw_best_matches(tw_context *context, const tw_view *scores, tw_method method, double distance,
                          tw_peak *peaks, int32_t capacity, int32_t *count) {
    const float sign = method == TW_SQDIFF || method == TW_SQDIFF_NORMED ? -1 : 1;
    return tilewright::runtime::pick("tw_best_matches", context, scores,
                                     {.corners = false, .sign = sign, .quality = 0, .distance = distance},
                                     peaks, capacity, count);
}
