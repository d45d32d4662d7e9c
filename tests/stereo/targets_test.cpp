// The same result wherever it runs.
#include "apps/common/array.h"
#include "tests/stereo/pairs.h"

#include <cmath>

namespace tilewright::test {
namespace {

/// With a hole, rows that are off, and no range, so that every stage runs.
Pair awkward_pair(int width, int height, tw_type type) {
    Pair pair = pair_of({.width = width, .height = height, .least = -6, .most = 9, .drop_left = 0.5}, type);
    pair.options.has_no_data = type == TW_F32 ? 0 : 1;
    pair.left.each([&](int x, int y, int) {
        if (std::hypot(x - 40, y - 30) < 7) {
            pair.left(x, y) = type == TW_F32 ? NAN : 0;
            pair.truth(x, y) = NAN;
        }
    });
    pair.options.has_range = 0;
    pair.options.vertical = 1;
    return pair;
}

void expect_same(const Matched &found, const Matched &expected) {
    ASSERT_EQ(found.status, TW_OK) << found.error;
    EXPECT_TRUE(same(found.heights, expected.heights));
    EXPECT_TRUE(same(found.confidence, expected.confidence));
    EXPECT_TRUE(same(found.filled, expected.filled));
}

TEST(StereoTargets, AgreeOnThreadsAndInstructionSets) {
    const Pair pair = awkward_pair(401, 263, TW_U16);
    const Matched expected = match(pair, {.threads = 1});
    for (const tw_target target : instruction_sets()) {
        expect_same(match(pair, {.threads = 2 + target, .target = target}), expected);
    }
}

TEST(StereoTargets, AgreeOnAnyNumberOfSpes) {
    Pair pair = awkward_pair(99, 51, TW_F32);
    pair.options.has_range = 1;
    pair.options.vertical = is_sanitized ? 0 : 1;
    const auto on = [&](int spes) {
        tw_spu_machine machine{.spes = spes};
        return match(pair, {.target = TW_SPU, .stream = &machine});
    };
    const Matched found = on(7);
    ASSERT_EQ(found.status, TW_OK) << found.error;
    // An SPE truncates its floats, which can tip a close choice.
    EXPECT_GT(share_within(found.heights, match(pair).heights, 0.05), 0.97);
    EXPECT_GT(share_within(found.heights, pair.truth, 0.5), 0.97);
    EXPECT_TRUE(std::isnan(found.heights(40, 30)));
    if (!is_sanitized) {
        expect_same(on(1), found);
    }
}

TEST(StereoTargets, AgreeOnCudaWithImagesOnEitherSide) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    const Pair pair = awkward_pair(151, 67, TW_U8);
    const Matched expected = match(pair);
    tw_context context{.target = TW_CUDA};
    expect_same(match(pair, context), expected);

    Random random(1);
    const auto uploaded = [&](const Pixels &pixels) {
        apps::Array array(context, pixels.type, pixels.width, pixels.height);
        apps::copy(context, random.keep(pixels), array.view());
        return array;
    };
    const apps::Array left = uploaded(pair.left);
    const apps::Array right = uploaded(pair.right);
    const apps::Array heights = uploaded(pair.truth);
    ASSERT_EQ(
        tw_stereo(&context, &left.view(), &right.view(), &pair.options, &heights.view(), nullptr, nullptr),
        TW_OK)
        << context.error;
    const tw_view found = random.keep(pair.truth);
    apps::copy(context, heights.view(), found);
    EXPECT_TRUE(same(Pixels(found), expected.heights));
}

} // namespace
} // namespace tilewright::test
