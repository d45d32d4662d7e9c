// The library's arguments, progress and errors.
#include "apps/stereo/tiling.h"
#include "tests/stereo/pairs.h"

#include <thread>

namespace tilewright::test {
namespace {

using testing::HasSubstr;

Pair small_pair() {
    return pair_of({.width = 130, .height = 70, .least = 3, .most = 12});
}

void expect_refusal(const Pair &pair, tw_status status, const std::string &words) {
    const Matched found = match(pair);
    EXPECT_EQ(found.status, status) << words;
    EXPECT_THAT(found.error, HasSubstr(words));
}

TEST(StereoCalls, RefuseWrongOptions) {
    const std::vector<std::pair<std::string, std::function<void(Pair &)>>> changes{
        {"13:12 is empty", [](Pair &pair) { pair.options.min_disparity = 13; }},
        {"limit of 4000", [](Pair &pair) { pair.options.max_disparity = INT32_MAX; }},
        {"limit of 4000", [](Pair &pair) { pair.options.min_disparity = INT32_MIN; }},
        {"from 0 to 8", [](Pair &pair) { pair.options.vertical = 9; }},
        {"finite", [](Pair &pair) { pair.options.height_scale = NAN; }},
        {"too little", [](Pair &pair) { pair.options.memory = 1000; }},
        {"130x70 and right is 129x70", [](Pair &pair) { pair.right = Pixels(TW_U8, 129, 70, 1); }},
        {"3 channels", [](Pair &pair) { pair.right = Pixels(TW_U8, 130, 70, 3); }},
        {"u8, u16 or f32", [](Pair &pair) { pair.left.type = TW_I32; }}};
    for (const auto &[words, change] : changes) {
        Pair pair = small_pair();
        change(pair);
        expect_refusal(pair, TW_BAD_ARGUMENT, words);
    }
}

TEST(StereoCalls, RefuseAnOutputOverAnInput) {
    Random random(1);
    const tw_view image = random.keep(random.image(TW_F32, 80, 60, 1));
    tw_context context{};
    EXPECT_EQ(tw_stereo(&context, &image, &image, nullptr, &image, nullptr, nullptr), TW_BAD_ARGUMENT);
    EXPECT_THAT(context.error, HasSubstr("heights shares memory"));
    EXPECT_EQ(tw_stereo(&context, &image, nullptr, nullptr, &image, nullptr, nullptr), TW_BAD_ARGUMENT);
    EXPECT_THAT(context.error, HasSubstr("right is null"));
}

TEST(StereoCalls, SayWhyNothingMatches) {
    for (const int has_range : {0, 1}) {
        Pair pair = small_pair();
        pair.options.has_range = has_range;
        pair.right = pair_of({.width = 130, .height = 70, .least = 3, .most = 12, .seed = 77}).right;
        expect_refusal(pair, TW_BAD_DATA, "nothing matches");
        pair.right = drawn(TW_U8, 130, 70, [](int, int y) { return y; });
        expect_refusal(pair, TW_BAD_DATA, "the right image has no texture");
    }
    Pair pair = small_pair();
    pair.options.min_disparity = 500;
    pair.options.max_disparity = 600;
    expect_refusal(pair, TW_BAD_DATA, "from 500 to 600");
}

TEST(StereoCalls, TakeAnySizeAndAnySamples) {
    Random random(2);
    for (int i = 0; i < 60; ++i) {
        Pair pair = small_pair();
        pair.left = random.image(random.pick({TW_U8, TW_U16, TW_F32}), random.side(130), random.side(70), 1);
        if (pair.left.is_float()) {
            pair.left(0, 0) = random.pick<double>({INFINITY, -3e38, 1e-42, NAN});
        }
        pair.right = pair.left;
        pair.options.has_range = i % 2;
        pair.options.min_disparity = -random.between(0, 300);
        pair.options.vertical = random.chance(0.3) ? random.between(1, 8) : 0;
        const Matched found = match(pair, {}, &random);
        EXPECT_THAT(found.status, testing::AnyOf(TW_OK, TW_BAD_DATA)) << found.error;
    }
}

TEST(StereoCalls, FindARangeThatHoldsTheTerrain) {
    const Pair pair = pair_of({.width = 700, .height = 400, .least = -90, .most = -50});
    Random random(3);
    const tw_view left = random.keep(pair.left);
    const tw_view right = random.keep(pair.right);
    tw_stereo_options options{};
    ASSERT_EQ(tw_stereo_find_range(nullptr, &left, &right, &options), TW_OK);
    EXPECT_EQ(options.has_range, 1);
    EXPECT_THAT(options.min_disparity, testing::AllOf(testing::Le(-90), testing::Ge(-120)));
    EXPECT_THAT(options.max_disparity, testing::AllOf(testing::Ge(-50), testing::Le(-20)));
}

TEST(StereoCalls, ReportProgressAndCanBeCancelled) {
    Pair pair = small_pair();
    std::vector<double> shares;
    pair.options.has_range = 0;
    pair.options.user = &shares;
    pair.options.progress = [](void *user, double share) {
        static_cast<std::vector<double> *>(user)->push_back(share);
        return 0;
    };
    EXPECT_EQ(match(pair).status, TW_OK);
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_EQ(shares.back(), 1);
    pair.options.progress = [](void *, double) { return 1; };
    expect_refusal(pair, TW_CANCELLED, "cancelled");
}

TEST(StereoTiles, CoverTheSceneOnceWithinTheMemory) {
    Random random(4);
    for (int i = 0; i < 200; ++i) {
        const int width = random.between(1, random.chance(0.5) ? 3000 : 100000);
        const int height = random.between(1, random.chance(0.5) ? 3000 : 100000);
        const std::int64_t memory = std::int64_t{random.between(100, 4000)} << 20;
        std::int64_t covered = 0;
        for (const auto &[part, whole] :
             stereo::cut_into_tiles(width, height, {random.between(64, 4064), 64}, memory, 28)) {
            covered += std::int64_t{part.width} * part.height;
            ASSERT_LE(std::int64_t{whole.width} * whole.height * 28, memory);
            ASSERT_TRUE(whole.x >= 0 && whole.x + whole.width <= width && whole.y >= 0 &&
                        whole.y + whole.height <= height);
        }
        EXPECT_EQ(covered, std::int64_t{width} * height);
    }
}

TEST(StereoCalls, WorkFromADestructorAsAThreadEnds) {
    const Pair pair = pair_of({.width = 120, .height = 70, .least = -3, .most = 5});
    std::vector<Matched> found;
    const auto run = [&] { found.push_back(match(pair, {.threads = 1})); };
    std::thread([&] {
        // It is made before the library's own variables, and so goes after them.
        thread_local const std::shared_ptr<void> last(nullptr, [&](void *) { run(); });
        run();
    }).join();
    ASSERT_EQ(found.size(), 2);
    EXPECT_TRUE(same(found[1].heights, found[0].heights));
}

} // namespace
} // namespace tilewright::test
