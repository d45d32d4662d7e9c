// What the matcher finds, on pairs whose disparities are known.
#include "reference/stereo.h"
#include "tests/stereo/pairs.h"

#include <cmath>

namespace tilewright::test {
namespace {

bool is_in(int x, int y, int left, int top, int width, int height) {
    return x >= left && x < left + width && y >= top && y < top + height;
}

TEST(Stereo, FindsRandomTerrainsOfEveryType) {
    Random random(1);
    for (int i = 0; i < 12; ++i) {
        const double least = random.real(-40, 20);
        const reference::Terrain terrain{.width = random.between(150, 330),
                                         .height = random.between(50, 200),
                                         .least = least,
                                         .most = least + random.real(0, 45),
                                         .seed = static_cast<unsigned>(random.between(1, 9999))};
        Pair pair = pair_of(terrain, std::array{TW_U8, TW_U16, TW_F32}[i % 3]);
        pair.options.has_range = i % 2;
        const Matched found = match(pair, {}, &random);
        ASSERT_EQ(found.status, TW_OK) << found.error;
        EXPECT_LT(rms_error(found.heights, pair.truth), 0.15) << i;
    }
}

TEST(Stereo, AgreesWithTheTextbookMatcher) {
    const Pair pair = pair_of({.width = 120, .height = 70, .least = -3, .most = 5});
    EXPECT_GT(
        share_within(match(pair).heights, reference::correlate_pair(pair.left, pair.right, -3, 5, 3), 0.5),
        0.99);
}

TEST(Stereo, GivesSignedDisparitiesAndZero) {
    for (const int shift : {-5, 0, 300}) {
        for (const int has_range : {0, 1}) {
            Pair pair = noise_pair(640, 96, -20, 330, [&](int, int) { return shift; });
            pair.options.has_range = has_range;
            const Matched found = match(pair);
            EXPECT_GT(share_within(found.heights, pair.truth, 0.1), 0.99)
                << shift << ' ' << has_range << found.error;
        }
    }
}

TEST(Stereo, TakesARangeOfOneOrOfTheWholeLimit) {
    for (const auto &[least, most] :
         {std::pair{7, 7}, {7, 20}, {0, 7}, {-TW_STEREO_MAX_DISPARITY, TW_STEREO_MAX_DISPARITY}}) {
        const Pair pair = noise_pair(200, 60, least, most, [](int, int) { return 7; });
        EXPECT_GT(share_within(match(pair).heights, pair.truth, 0.1), 0.99) << least << ':' << most;
    }
}

TEST(Stereo, FillsAnOcclusionFromTheFurtherSurface) {
    const Pair pair =
        noise_pair(240, 160, 0, 31, [](int x, int y) { return is_in(x, y, 100, 40, 80, 80) ? 24 : 4; });
    const Matched found = match(pair);
    EXPECT_GT(share_within(found.heights, pair.truth, 1), 0.98);
    for (int y = 50; y < 110; ++y) {
        EXPECT_NEAR(found.heights(88, y), 4, 1) << y;
        EXPECT_EQ(found.filled(88, y), 255);
        EXPECT_EQ(found.confidence(88, y), 0);
        EXPECT_EQ(found.filled(140, y), 0);
        EXPECT_THAT(found.confidence(140, y), testing::AllOf(testing::Gt(0.9), testing::Le(1)));
    }
}

TEST(Stereo, KeepsASmallBuildingOnFlatGround) {
    const Pair pair =
        noise_pair(240, 160, 0, 15, [](int x, int y) { return is_in(x, y, 100, 70, 14, 14) ? 7 : 4; });
    EXPECT_NEAR(match(pair).heights(107, 77), 7, 0.25);
}

TEST(Stereo, FillsALakeFromItsShoresAndLeavesASeaUnknown) {
    Random random(2);
    Pair pair = noise_pair(620, 200, -5, 20, [](int, int) { return 6; });
    pair.left.each([&](int x, int y, int) {
        if (is_in(x, y, 80, 70, 60, 60) || x > 280) {
            pair.left(x, y) = random.between(100, 102);
            pair.right(x - 6, y) = random.between(100, 102);
        }
    });
    const Matched found = match(pair);
    EXPECT_NEAR(found.heights(110, 100), 6, 0.25);
    EXPECT_EQ(found.filled(110, 100), 255);
    int known = 0;
    pair.left.each([&](int x, int y, int) { known += x > 380 && !std::isnan(found.heights(x, y)) ? 1 : 0; });
    EXPECT_LT(known, 240 * 200 / 10);
}

TEST(Stereo, KeepsMissingDataMissing) {
    for (const double blank : {double{NAN}, -9999.0}) {
        Pair pair = pair_of({.width = 260, .height = 150, .least = 2, .most = 12}, TW_F32);
        pair.options.has_no_data = 1;
        pair.options.no_data = -9999;
        pair.left.each([&](int x, int y, int) {
            pair.left(x, y) = is_in(x, y, 40, 30, 50, 41) || (x == 120 && y == 100) ? blank : pair.left(x, y);
            pair.right(x, y) = is_in(x, y, 160, 60, 50, 40) ? blank : pair.right(x, y);
        });
        const Matched found = match(pair);
        pair.left.each([&](int x, int y, int) {
            if (!(pair.left(x, y) >= 0) || is_in(x, y, 175, 60, 35, 40)) {
                ASSERT_TRUE(std::isnan(found.heights(x, y))) << x << ',' << y;
                ASSERT_EQ(found.confidence(x, y) + found.filled(x, y), 0);
            }
            pair.truth(x, y) =
                !(pair.left(x, y) >= 0) || is_in(x, y, 160, 60, 64, 40) ? NAN : pair.truth(x, y);
        });
        EXPECT_LT(rms_error(found.heights, pair.truth), 0.15);
    }
}

TEST(Stereo, ScalesDisparitiesToHeights) {
    Pair pair = pair_of({.width = 150, .height = 80, .least = -4, .most = 9});
    pair.options.height_scale = -1.911;
    pair.options.height_offset = 2331;
    for (double &truth : pair.truth.samples) {
        truth = 2331 - (1.911 * truth);
    }
    EXPECT_LT(rms_error(match(pair).heights, pair.truth), 0.15 * 1.911);
}

TEST(Stereo, FollowsRowsThatAreOff) {
    for (const auto &[left, right] : {std::pair{2.0, 2.0}, {-0.5, -2.0}, {5.5, 7.0}, {0.0, 0.0}}) {
        Pair pair = pair_of(
            {.width = 500, .height = 200, .least = 0, .most = 20, .drop_left = left, .drop_right = right});
        // The first and last rows may have no match.
        pair.truth.each(
            [&](int x, int y, int) { pair.truth(x, y) = y < 8 || y >= 192 ? NAN : pair.truth(x, y); });
        if (left != 0) {
            EXPECT_LT(share_within(match(pair).heights, pair.truth, 0.5), 0.9);
        }
        pair.options.vertical = left > 3 ? 8 : 3;
        const Matched found = match(pair);
        EXPECT_GT(share_within(found.heights, pair.truth, 0.5), 0.99) << left;
        EXPECT_LT(rms_error(found.heights, pair.truth), 0.15) << left;
    }
}

/// Waves of every direction, on a plane whose disparity goes from -10 to 30.
Pair tilted_plane(int width, int height) {
    Pair pair = noise_pair(width, height, -10, 30, [](int, int) { return 0; });
    const double across = 25.0 / width;
    const double down = 15.0 / height;
    Random random(3);
    std::array<std::array<double, 3>, 16> waves{};
    std::ranges::generate(
        waves, [&] { return std::array{random.real(0, 1.2), random.real(-1, 1), random.real(0, 7)}; });
    const auto ground = [&](double x, int y) {
        double sum = 0;
        for (const auto &[u, v, phase] : waves) {
            sum += std::sin((u * x) + (v * y) + phase);
        }
        return std::round(128 + (7.9 * sum));
    };
    pair.left.each([&](int x, int y, int) {
        const double disparity = (across * x) + (down * y) - 10;
        pair.left(x, y) = ground(x, y);
        pair.right(x, y) = ground((x + (down * y) - 10) / (1 - across), y);
        pair.truth(x, y) = x - disparity >= 0 && x - disparity <= width - 1 ? disparity : NAN;
    });
    return pair;
}

/// The RMS error of each row, and then of each column.
std::vector<double> errors_by_line(const Pixels &found, const Pixels &truth) {
    std::vector<double> errors(truth.height + truth.width);
    std::vector<double> counts(errors.size());
    truth.each([&](int x, int y, int) {
        for (const int line : {y, truth.height + x}) {
            errors[line] += std::isnan(truth(x, y)) ? 0 : std::pow(found(x, y) - truth(x, y), 2);
            counts[line] += std::isnan(truth(x, y)) ? 0 : 1;
        }
    });
    std::ranges::transform(errors, counts, errors.begin(),
                           [](double sum, double count) { return std::sqrt(sum / std::max(count, 1.0)); });
    return errors;
}

TEST(Stereo, LeavesNoSeamsBetweenTilesAndNoHeightsInADiscAcrossThem) {
    for (Pair pair :
         {tilted_plane(900, 620), pair_of({.width = 900, .height = 620, .least = -10, .most = 30})}) {
        // With its margins, this is more than a tile can hold.
        const auto is_in_disc = [](int x, int y) { return std::hypot(x - 450, y - 310) < 150; };
        pair.options.has_no_data = 1;
        pair.left.each([&](int x, int y, int) {
            pair.left(x, y) = is_in_disc(x, y) ? 0 : std::max(pair.left(x, y), 1.0);
            pair.right(x, y) = std::max(pair.right(x, y), 1.0);
            pair.truth(x, y) = is_in_disc(x, y) ? NAN : pair.truth(x, y);
        });
        const Matched whole = match(pair);
        int calls = 0;
        pair.options.user = &calls;
        pair.options.progress = [](void *user, double) { return ++*static_cast<int *>(user) * 0; };
        pair.options.memory = 6 << 20;
        const Matched tiled = match(pair);
        EXPECT_GT(calls, 8);
        EXPECT_LT(rms_error(tiled.heights, pair.truth), 0.15);
        EXPECT_THAT(errors_by_line(tiled.heights, pair.truth),
                    testing::Pointwise(testing::DoubleNear(0.03), errors_by_line(whole.heights, pair.truth)));
        pair.left.each([&](int x, int y, int) {
            ASSERT_TRUE(!is_in_disc(x, y) || std::isnan(tiled.heights(x, y))) << x << ',' << y;
        });
    }
}

TEST(Stereo, LeavesABlankTileUnknown) {
    Pair pair = pair_of({.width = 200, .height = 900, .least = 0, .most = 9});
    std::fill(pair.left.samples.begin() + (200L * 300), pair.left.samples.end(), 0);
    pair.options.memory = 4 << 20;
    const Matched found = match(pair);
    EXPECT_NEAR(found.heights(100, 150), pair.truth(100, 150), 0.3);
    EXPECT_TRUE(std::isnan(found.heights(100, 899)));
}

} // namespace
} // namespace tilewright::test
