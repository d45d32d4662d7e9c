#include "apps/segment/sleep.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace tilewright::segment {
namespace {

/// A block sleeps after this many reviews without moving, unless a neighbour moves.
constexpr int patience = 4;
/// A trend this long, within the contents that a block has had, is a front that has turned back.
constexpr int turning_trend = 4;
/// So is one that has gone this many voxels from where it last moved, which is more than any at rest does.
constexpr int turning_change = 16 * layer * mean_weight;
/// Turns are limited, and contents are bounded, so every run ends.
constexpr int most_turns = 4;
/// The time step suits the fastest block. One that is slower by this factor waits awake for longer steps.
constexpr float outpaced = 100;
/// A moving block wakes the neighbours that are within this many voxels of its first layers.
constexpr int reach = 2;

} // namespace

Sleep::Sleep(const Grid &grid, std::vector<int> awake, double least_change)
    : grid_(grid), awake_(std::move(awake)), histories_(grid.count()),
      least_change_(static_cast<std::int32_t>(least_change * layer * mean_weight)) {}

std::vector<int> Sleep::reached() const {
    std::vector<int> numbers = grid_.all();
    std::erase_if(numbers, [&](int number) { return !histories_[number].is_reached; });
    return numbers;
}

bool Sleep::has_moved(History &history, std::int32_t content) const {
    const int gain = content - std::exchange(history.last, content);
    const int way = (gain > least_change_ ? 1 : 0) - (gain < -least_change_ ? 1 : 0);
    const int trend = way * history.trend > 0 ? history.trend + way : way;
    history.trend = static_cast<std::int8_t>(std::clamp(trend, -turning_trend, turning_trend));
    const bool has_turned =
        std::abs(trend) >= turning_trend || std::abs(content - history.moved) > turning_change;
    if (is_first_) {
        history.least = history.most = content;
    } else if (content < history.least - least_change_ || content > history.most + least_change_) {
        history.least = std::min(history.least, content);
        history.most = std::max(history.most, content);
    } else if (has_turned && history.turns < most_turns) {
        ++history.turns;
        history.least = history.most = content;
    } else {
        return false;
    }
    history.moved = content;
    return true;
}

void Sleep::wake_around(int number, const std::array<unsigned, 3> &places, std::vector<int> &next) const {
    Point first = grid_.place_of(number);
    Point last = first;
    for (int axis = 0; axis < grid_.axes; ++axis) {
        first[axis] -= first[axis] > 0 && std::countr_zero(places[axis]) < reach ? 1 : 0;
        last[axis] +=
            last[axis] + 1 < grid_.blocks[axis] && (places[axis] >> (grid_.block[axis] - reach)) != 0 ? 1 : 0;
    }
    for (int z = first[2]; z <= last[2]; ++z) {
        for (int y = first[1]; y <= last[1]; ++y) {
            for (int x = first[0]; x <= last[0]; ++x) {
                next.push_back(grid_.number_of({x, y, z}));
            }
        }
    }
}

float Sleep::review(std::span<const std::int32_t> survey) {
    const std::size_t width = grid_.block[0];
    std::vector<int> next;
    float fastest = 0;
    for (const int number : awake_) {
        const auto row = [&](SurveyRow which) { return survey.subspan(which * width, width); };
        unsigned columns = 0;
        unsigned others = 0;
        for (std::size_t x = 0; x < width; ++x) {
            columns |= (row(places_row)[x] != 0 ? 1U : 0U) << x;
            others |= row(places_row)[x];
        }
        // The bits of floats that are not negative are in their order.
        const auto speed = std::bit_cast<float>(std::ranges::max(row(fastest_row)));
        fastest = std::max(fastest, speed);
        History &history = histories_[number];
        history.is_reached = true;
        if (has_moved(history, std::reduce(row(content_row).begin(), row(content_row).end()))) {
            history.still = 0;
        } else if (history.still < patience && (history.still == 0 || speed * outpaced >= pace_)) {
            ++history.still;
        }
        if (columns != 0 && history.still == 0) {
            wake_around(number, {columns, others & ((1U << first_z_bit) - 1), others >> first_z_bit}, next);
        } else if (columns != 0 && history.still < patience) {
            next.push_back(number);
        }
        survey = survey.subspan(survey_rows * width);
    }
    std::ranges::sort(next);
    next.erase(std::ranges::unique(next).begin(), next.end());
    awake_ = std::move(next);
    is_first_ = false;
    return pace_ = fastest;
}

} // namespace tilewright::segment
