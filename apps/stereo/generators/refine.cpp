// The second sub-stage. The other image is warped by the estimate, so that a large template can follow a
// slope.
#include "apps/stereo/generators/common.h"
#include "generators/networks.h"

namespace tilewright::stereo {
namespace {

/// The outputs' (0, 0) is the canvas's first pixel within its frame.
class Refine : public Generator<Refine> {
public:
    Input<Plane<std::int16_t>> own{"own"};
    Input<Plane<std::int16_t>> other{"other"};
    Input<Plane<std::int16_t>> filled{"filled"};
    Input<int> columns{"columns"};
    Input<int> least{"least"};
    Input<int> most{"most"};
    Input<float> scale{"scale"};
    Input<float> base{"base"};
    /// base + scale * offset.
    Output<Plane<float>> result{"result"};

    void generate() {
        constexpr int radius = 5;
        constexpr float least_correlation = 0.7F;
        constexpr float most_change = 0.6F;
        constexpr float area = ((2 * radius) + 1) * ((2 * radius) + 1);

        const Func smooth = smoothed(smoothed(filled, 1, 0, "smooth_across"), 0, 1, "smooth");
        const Expr whole = clamp(i32(smooth(x, y)) / steps, least - 1, most);
        const Expr there = clamp(x + whole, frame_columns - 2, frame_columns + columns);
        // One gather fetches both neighbours.
        const Func pairs = stage("pairs", {(i32(other(x + 1, y)) << 16) | i32(u16(other(x, y)))});
        const Expr pair = stage("pair", {pairs(there, y)})(x, y);
        const Expr first = i16(pair);
        const Expr second = i16(pair >> 16);
        const Expr warped =
            f32(first) + ((f32(second) - f32(first)) * (f32(smooth(x, y) % steps) * (1.F / steps)));
        const Func samples = stage(
            "samples",
            {f32(own(x, y)), select(is_known(min(own(x, y), smooth(x, y), first, second)), warped, missing)});
        // The templates hold slopes along the row. Those have no mean to remove, and 0 stands for missing
        // ones.
        const auto slope = [&](int value) {
            return select(min(samples(x - 1, y)[1], samples(x + 1, y)[1]) > missing,
                          samples(x + 1, y)[value] - samples(x - 1, y)[value], 0);
        };
        const Func slopes = stage("slopes", {slope(0), slope(1)});

        const auto down = [&](int value, int dx, int other_value, int other_dx) {
            return sum_of(-radius, radius, [&](int dy) {
                return slopes(x + dx, y + dy)[value] * slopes(x + other_dx, y + dy)[other_value];
            });
        };
        // The shifted scores join the same pairs of pixels, so a template's ends favour neither direction.
        const Func column_sums = stage("down", {down(0, 0, 0, 0), down(1, 0, 1, 0), down(0, 1, 1, 0),
                                                down(0, 0, 1, 0), down(0, 0, 1, 1)});
        const auto across = [&](int value, int last) {
            return sum_of(-radius, last, [&](int dx) { return column_sums(x + dx, y)[value]; });
        };
        const auto centred = [&](int value) {
            return across(value, radius) -
                   ((column_sums(x - radius, y)[value] + column_sums(x + radius, y)[value]) / 2);
        };
        const Expr change = peak_of(across(2, radius - 1), centred(3), across(4, radius - 1));
        const Expr correlation =
            centred(3) / sqrt((centred(0) + (area * noise)) * (centred(1) + (area * noise)));
        const Expr holds = correlation >= least_correlation && abs(change) <= most_change;
        // What lands outside the other image has been filled, but what lands on its missing data stays
        // unknown.
        const Expr is_lost = !is_known(first) && !is_known(second) && there >= frame_columns &&
                             there + 1 < frame_columns + columns;
        const Func refined = stage("refined", {select(is_lost || !is_known(filled(x, y)), missing, holds,
                                                      (f32(smooth(x, y)) * (1.F / steps)) + change,
                                                      f32(filled(x, y)) * (1.F / steps))});

        const Expr middle = refined(x + frame_columns, y + frame_rows);
        std::vector<Sorted> rows;
        for (const int dy : {-1, 0, 1}) {
            std::vector<Expr> row;
            for (const int dx : {-1, 0, 1}) {
                const Expr value = refined(x + frame_columns + dx, y + frame_rows + dy);
                row.push_back(select(value > missing, value, middle));
            }
            rows.push_back(sort(row));
        }
        const Expr median = of_rank(merge(rows[0], rows[1]), rows[2], 4);
        result(x, y) = select(middle > missing, base + (scale * clamp(median, f32(least), f32(most))), NAN);
    }

private:
    /// A mean along one axis, of the pairs of neighbours that lie on this pixel's surface.
    static Func smoothed(const Func &offsets, int dx, int dy, const std::string &name) {
        constexpr int reach = 3;
        const Expr here = offsets(x, y);
        const Expr pull = sum_of(1, reach, [&](int i) {
            const Expr before = offsets(x - (i * dx), y - (i * dy));
            const Expr after = offsets(x + (i * dx), y + (i * dy));
            const Expr twice = before - here + (after - here);
            return select(is_known(min(before, after, here)) && abs(twice) < 2 * steps, twice, 0);
        });
        return stage(name,
                     {here + mul_shift_right(pull + reach, i16(1 + (UINT16_MAX / ((2 * reach) + 1))), 16)});
    }
};

class Describe : public Generator<Describe> {
public:
    Input<Plane<std::int32_t>> matches{"matches"};
    Input<Plane<std::int16_t>> checked{"checked"};
    Input<Plane<float>> heights{"heights"};
    Output<Plane<float>> confidence{"confidence"};
    Output<Plane<std::uint8_t>> filled{"filled"};

    void generate() {
        const Expr is_matched = is_known(checked(x + frame_columns, y + frame_rows));
        const Expr score = f32(score_of(matches(x + frame_columns, y + frame_rows))) * (1.F / full_score);
        confidence(x, y) = select(is_matched && !is_nan(heights(x, y)), min(score, 1), 0);
        filled(x, y) = u8(select(is_matched || is_nan(heights(x, y)), 0, 255));
    }
};

} // namespace
} // namespace tilewright::stereo

// NOLINTBEGIN(bugprone-throwing-static-initialization)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Refine, refine)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Describe, describe)
// NOLINTEND(bugprone-throwing-static-initialization)
