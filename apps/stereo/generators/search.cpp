// The first sub-stage, over a work list: a run of whole offsets is tried on a block. The template is 3x3, so
// that it seldom spans two surfaces, and its scores are pooled over 13x13 among pixels of like brightness.
#include "apps/stereo/generators/common.h"

namespace tilewright::stereo {
namespace {

/// The run, and one more at each end for the parabola.
constexpr int tries = run_length + 2;
constexpr std::array pool_taps{-6, -3, -1, 0, 1, 3, 6};

/// A variance that sensor noise alone would give.
constexpr float noise = usual_contrast * usual_contrast / 100.F;
/// Equal samples gain this much over a plain correlation, and those that differ by `unlike` lose as much.
constexpr float equal_bonus = 0.25F;
constexpr float unlike = 1.5F * usual_contrast;
constexpr int pool_range = 6 * usual_contrast;
constexpr int least_pool_weight = pool_range / 20;
/// What each step away from the coarser stage's estimate costs, up to three pixels.
constexpr int step_cost = full_score / 10 / (3 * steps);

Expr over_template(const std::function<Expr(int, int)> &term) {
    return sum_of(-1, 1, [&](int dy) { return sum_of(-1, 1, [&](int dx) { return term(dx, dy); }); });
}

/// The template's sum over 3, and the inverse of its norm, which is 0 if a sample is missing.
Func statistics(const Func &image, const std::string &name) {
    const Expr sum = over_template([&](int dx, int dy) { return image(x + dx, y + dy); }) * (1.F / 3);
    const Expr squares =
        over_template([&](int dx, int dy) { return image(x + dx, y + dy) * image(x + dx, y + dy); });
    Expr lowest = image(x, y);
    for (const int dy : {-1, 0, 1}) {
        lowest = min(lowest, min(image(x - 1, y + dy), image(x, y + dy), image(x + 1, y + dy)));
    }
    return stage(name,
                 {sum, select(lowest > missing, 1 / sqrt(max(squares - (sum * sum), 0) + (9 * noise)), 0)});
}

/// Half of the weighted mean of each score along one axis.
std::vector<Expr> pooled(const Func &scores, const Func &guide, int dx, int dy) {
    std::vector<Expr> weights;
    for (const int tap : pool_taps) {
        weights.push_back(i16(likeness(guide(x + (tap * dx), y + (tap * dy)), guide(x, y), pool_range)) +
                          least_pool_weight);
    }
    constexpr int last = pool_taps.size() - 1;
    const Expr inverse = i16(i32(0x1p23F / f32(sum_of(0, last, [&](int i) { return weights[i]; }))));
    std::vector<Expr> means;
    for (int n = 0; n < tries; ++n) {
        means.push_back(sum_of(0, last, [&](int i) {
            return rounding_mul_shift_right(scores(x + (pool_taps[i] * dx), y + (pool_taps[i] * dy))[n],
                                            rounding_mul_shift_right(weights[i] * 64, inverse, 15), 15);
        }));
    }
    return means;
}

class Search : public Generator<Search> {
public:
    Input<Plane<std::int16_t>> own{"own"};
    /// From the run's first offset.
    Input<Plane<std::int16_t>> other{"other"};
    /// The coarser stage's offsets.
    Input<Plane<float>> estimate{"estimate"};
    /// The best of the block's earlier runs.
    Input<Plane<std::int32_t>> earlier{"earlier"};
    /// The first offset, how many to try, and whether there is anything in `earlier`.
    Input<Plane<std::int32_t>> run{"run"};
    Input<bool> has_estimate{"has_estimate"};
    Output<Plane<std::int32_t>> matches{"matches"};

    void generate() {
        const std::vector<Expr> scores = pooled(stage("down", pooled(correlations(), own, 0, 1)), own, 1, 0);

        const Expr coarse = estimate(x / 2, y / 2);
        const Func expected = stage(
            "expected", {i16(i32(select(has_estimate && !is_nan(coarse),
                                        clamp(coarse * (2 * steps), -INT16_MAX, INT16_MAX), missing)))});
        struct {
            Expr rank, offset, before, middle, after;
        } best;
        for (int n = 0; n < run_length; ++n) {
            const Expr offset = i16((run(0, 0) + n) * steps);
            const Expr cost = i16(min(absd(offset, expected(x, y)), 3 * steps)) * step_cost;
            const Expr rank = scores[n + 1] - select(is_known(expected(x, y)), cost, 0);
            const auto keep = [&, wins = n == 0 ? Expr() : rank > best.rank && n < run(1, 0)](
                                  Expr &kept, const Expr &value) {
                kept = n == 0 ? value : select(wins, value, kept);
            };
            keep(best.rank, rank);
            keep(best.offset, offset);
            keep(best.before, scores[n]);
            keep(best.middle, scores[n + 1]);
            keep(best.after, scores[n + 2]);
        }
        const Expr fraction =
            clamp(peak_of(f32(best.before), f32(best.middle), f32(best.after)), -0.5F, 0.5F);
        const Expr offset = best.offset + i16(i32((fraction * steps) + (steps + 0.5F)) - steps);
        const Expr match = select(is_known(own(x, y)), (i32(best.rank) << 16) | i32(u16(offset)), INT32_MIN);
        matches(x, y) = select(run(2, 0) != 0, max(match, earlier(x, y)), match);
    }

private:
    /// Four times the score of each try.
    Func correlations() {
        const Func a = stage("own_samples", {f32(own(x, y))});
        const Func b = stage("other_samples", {f32(other(x, y))});
        const Func of_a = statistics(a, "own_template");
        const Func of_b = statistics(b, "other_template");
        constexpr float scale = 4 * full_score;
        // The share of the variance that is not noise, so that flat images score 0.
        const Expr texture = select(of_a(x, y)[1] > 0, 1 - (of_a(x, y)[1] * of_a(x, y)[1] * (9 * noise)), 0);
        const Expr bonus = texture * (2 * equal_bonus * scale / unlike);
        std::vector<Expr> scores;
        for (int n = -1; n < tries - 1; ++n) {
            const Expr products =
                over_template([&](int dx, int dy) { return a(x + dx, y + dy) * b(x + n + dx, y + dy); });
            const Expr correlation = (products - (of_a(x, y)[0] * of_b(x + n, y)[0])) *
                                     (of_a(x, y)[1] * scale) * of_b(x + n, y)[1];
            const Expr score =
                correlation + (bonus * ((unlike / 2) - min(abs(a(x, y) - b(x + n, y)), unlike)));
            scores.push_back(i16_sat(i32(score)));
        }
        return stage("scores", scores);
    }
};

} // namespace
} // namespace tilewright::stereo

HALIDE_REGISTER_GENERATOR(tilewright::stereo::Search,
                          search) // NOLINT(bugprone-throwing-static-initialization)
