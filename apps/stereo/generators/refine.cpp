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
        constexpr int radius = 4;
        constexpr float least_correlation = 0.8F;
        constexpr float most_change = 0.5F;
        constexpr float area = ((2 * radius) + 1) * ((2 * radius) + 1);

        const Func smooth = smoothed(smoothed(filled, 1, 0, "smooth_across"), 0, 1, "smooth");
        const Expr whole = clamp(i32(smooth(x, y)) / steps, least - 1, most);
        const Expr there = clamp(x + whole, frame_columns - 2, frame_columns + columns);
        // One gather fetches both neighbours.
        const Func pairs = stage("pairs", {(i32(other(x + 1, y)) << 16) | i32(u16(other(x, y)))});
        const Expr pair = stage("pair", {pairs(there, y)})(x, y);
        const Expr first = i16(pair);
        const Expr second = i16(pair >> 16);
        const Func samples =
            stage("samples", {f32(own(x, y)), f32(first) + ((f32(second) - f32(first)) *
                                                            (f32(smooth(x, y) % steps) * (1.F / steps)))});
        const Func lowest = stage("lowest", {min(own(x, y), smooth(x, y), first, second)});

        const auto down = [&](const std::function<Expr(const Expr &)> &term) {
            return sum_of(-radius, radius, [&](int dy) { return term(y + dy); });
        };
        const auto a = [&](const Expr &row) -> Expr { return samples(x, row)[0]; };
        const auto b = [&](const Expr &row, int dx = 0) -> Expr { return samples(x + dx, row)[1]; };
        std::vector<Expr> terms{down(a), down([&](const Expr &row) { return a(row) * a(row); }), down(b),
                                down([&](const Expr &row) { return b(row) * b(row); })};
        for (const int dx : {-1, 0, 1}) {
            terms.push_back(down([&](const Expr &row) { return a(row) * b(row, dx); }));
        }
        const Func columns_sums = stage("down", terms);
        const auto across = [&](int value) {
            return sum_of(-radius, radius, [&](int dx) { return columns_sums(x + dx, y)[value]; });
        };
        const auto inverse_norm = [&](int value) {
            return 1 / sqrt(max(across(value + 1) - (across(value) * across(value) * (1 / area)), 0) +
                            (area * noise));
        };
        const Func warped = stage("warped_template", {across(2) * (1 / area), inverse_norm(2)});
        std::vector<Expr> scores;
        for (const int dx : {-1, 0, 1}) {
            scores.push_back((across(5 + dx) - (across(0) * warped(x + dx, y)[0])) * warped(x + dx, y)[1]);
        }
        const Expr change = peak_of(scores[0], scores[1], scores[2]);
        const Expr is_whole = is_known(least_within(least_within(lowest, 0, 1, radius, "lowest_down"), 1, 0,
                                                    radius + 1, "lowest_around")(x, y));
        const Expr holds =
            is_whole && scores[1] * inverse_norm(0) >= least_correlation && abs(change) <= most_change;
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
        return stage(name, {here + mul_shift_right(pull + reach, i16(1 + (UINT16_MAX / ((2 * reach) + 1))), 16)});
    }

    static Func least_within(const Func &source, int dx, int dy, int reach, const std::string &name) {
        Expr value = source(x, y);
        for (int i = 1; i <= reach; ++i) {
            value = min(value, source(x - (i * dx), y - (i * dy)), source(x + (i * dx), y + (i * dy)));
        }
        return stage(name, {value});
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
