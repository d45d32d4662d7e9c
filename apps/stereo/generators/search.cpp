// The first sub-stage, over a work list: a run of whole offsets is tried on a block. The template is 3x3, so
// that it seldom spans two surfaces, and its scores are pooled over 13x13 among pixels of like brightness.
#include "apps/stereo/generators/common.h"

namespace tilewright::stereo {
namespace {

/// The run, and one more at each end for the parabola.
constexpr int tries = run_length + 2;
constexpr std::array pool_taps{-6, -3, -1, 0, 1, 3, 6};

/// Equal samples gain this much over a plain correlation, and those that differ by `unlike` lose as much.
constexpr float equal_bonus = 0.25F;
constexpr int unlike = 3 * usual_contrast / 2;
constexpr int pool_range = 4 * usual_contrast;
constexpr int least_pool_weight = pool_range / 20;
/// What each step away from the coarser stage's estimate costs, up to three pixels.
constexpr int step_cost = full_score / 20 / (3 * steps);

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
Func pooled(const Func &scores, const Func &guide, int dx, int dy, const std::string &name) {
    std::vector<Expr> weights;
    weights.reserve(pool_taps.size());
    for (const int tap : pool_taps) {
        weights.push_back(likeness(guide(x + (tap * dx), y + (tap * dy)), guide(x, y), pool_range) +
                          least_pool_weight);
    }
    constexpr int last = pool_taps.size() - 1;
    const Expr inverse = u16(i32(0x1p24F / f32(sum_of(0, last, [&](int i) { return weights[i]; }))));
    std::vector<Expr> means;
    means.reserve(tries);
    for (int n = 0; n < tries; ++n) {
        means.push_back(sum_of(0, last, [&](int i) {
            return mul_shift_right(scores(x + (pool_taps[i] * dx), y + (pool_taps[i] * dy))[n],
                                   i16(mul_shift_right(weights[i] * 128, inverse, 16)), 16);
        }));
    }
    return stage(name, means);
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
    /// The first offset, how many to try, and whether there is anything in `earlier`. With none to try, the
    /// estimate stands.
    Input<Plane<std::int32_t>> run{"run"};
    Input<bool> has_estimate{"has_estimate"};
    Output<Plane<std::int32_t>> matches{"matches"};

    void generate() {
        const Expr coarse = estimate(x / 2, y / 2);
        const Expr doubled = clamp(coarse * (2 * steps), -INT16_MAX, INT16_MAX);
        const Expr expected =
            stage("expected", {i16(i32(select(has_estimate && !is_nan(coarse), doubled, missing)))})(x, y);
        const Func best =
            best_of(pooled(pooled(correlations(), own, 0, 1, "down"), own, 1, 0, "across"), expected);

        const auto match = [&](const Expr &score, const Expr &offset) {
            return select(is_known(own(x, y)), (i32(score) << 16) | i32(u16(offset)), INT32_MIN);
        };
        const Expr fraction =
            clamp(peak_of(f32(best(x, y)[2]), f32(best(x, y)[3]), f32(best(x, y)[4])), -0.5F, 0.5F);
        const Expr found =
            match(best(x, y)[0], i32(best(x, y)[1]) + i32((fraction * steps) + (steps + 0.5F)) - steps);
        matches(x, y) = select(run(1, 0) == 0, match(untried, expected), run(2, 0) != 0,
                               max(found, earlier(x, y)), found);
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
        const Expr bonus = stage("bonus", {i16(i32(texture * (2 * equal_bonus * scale / unlike)))})(x, y);
        std::vector<Expr> scores;
        for (int n = -1; n < tries - 1; ++n) {
            const Expr products =
                over_template([&](int dx, int dy) { return a(x + dx, y + dy) * b(x + n + dx, y + dy); });
            const Expr correlation = (products - (of_a(x, y)[0] * of_b(x + n, y)[0])) *
                                     (of_a(x, y)[1] * scale) * of_b(x + n, y)[1];
            scores.push_back(i16_sat(i32(correlation)) +
                             (bonus * (i16(likeness(own(x, y), other(x + n, y), unlike)) - (unlike / 2))));
        }
        return stage("scores", scores);
    }

    /// The best try's rank and offset, and the three scores around it.
    Func best_of(const Func &scores, const Expr &expected) {
        std::vector<Expr> best;
        const Expr cost = i16(select(is_known(expected), step_cost, 0));
        for (int n = 0; n < run_length; ++n) {
            const Expr offset = i16((run(0, 0) + n) * steps);
            const Expr rank = scores(x, y)[n + 1] - (i16(min(absd(offset, expected), 3 * steps)) * cost);
            const Tuple tried(rank, offset, scores(x, y)[n], scores(x, y)[n + 1], scores(x, y)[n + 2]);
            const Expr most = i16(select(n < run(1, 0), INT16_MAX, INT16_MIN));
            best = (n == 0 ? tried : select(min(rank, most) > best[0], tried, Tuple(best))).as_vector();
        }
        return stage("best", best);
    }
};

} // namespace
} // namespace tilewright::stereo

HALIDE_REGISTER_GENERATOR(tilewright::stereo::Search,
                          search) // NOLINT(bugprone-throwing-static-initialization)
