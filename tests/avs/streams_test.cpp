// Sound streams through the library's calls.
#include "apps/avs/syntax/bits.h"
#include "tests/avs/decoding.h"

namespace tilewright::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class AvsTargets : public testing::TestWithParam<tw_target> {
protected:
    void SetUp() override { TW_SKIP_UNLESS_RUNNABLE(GetParam()); }
};

TEST_P(AvsTargets, GiveTheSamePictures) {
    Random random(1);
    const bool is_slow = GetParam() >= TW_CUDA;
    for (int trial = 0; trial < (is_slow ? 2 : 12); ++trial) {
        const Bytes stream = write_stream({.width = random.between(1, is_slow ? 150 : 600),
                                           .height = random.between(1, is_slow ? 50 : 200),
                                           .pictures = is_slow ? "IPPB" : "IPBBPBIB",
                                           .slices = 0.2,
                                           .is_loud = true,
                                           .has_random_weights = true},
                                          random);
        const tw_memory memory = GetParam() == TW_CUDA && trial == 1 ? TW_DEVICE : TW_HOST;
        const Decoded decoded = decode(stream, {.threads = 2, .target = GetParam()}, nullptr, memory);
        ASSERT_TRUE(same(decoded, decode(stream, {.threads = 1})));
        EXPECT_EQ(decoded.pictures[0].facts.planes[2].memory, memory);
    }
}

/// Skipped macroblocks after an I picture do not move, so only the weights change them.
TEST_P(AvsTargets, WeighPredictions) {
    Random random(2);
    for (int trial = 0; trial < 4; ++trial) {
        const auto any = [&] {
            return Weight{random.pick({0, 20, 32, 45, 255}), random.pick({-128, -9, 0, 14, 127})};
        };
        const std::array weights{std::array{any(), any()}, std::array{any(), any()}};
        const auto decoded = decode(write_stream({.width = 32,
                                                  .height = 16,
                                                  .pictures = "Ipb",
                                                  .is_loud = true,
                                                  .may_filter = false,
                                                  .weights = weights},
                                                 random),
                                    {.target = GetParam()});
        ASSERT_EQ(decoded.types(), "IBP");
        for (int plane = 0; plane < 3; ++plane) {
            const auto weighted = [&](int sample, int reference) {
                const auto [scale, shift] = weights[reference][plane == 0 ? 0 : 1];
                return std::clamp((((sample * scale) + 16) / 32) + shift, 0, 255);
            };
            Bytes later;
            Bytes between;
            for (const int sample : decoded.pictures[0].planes[plane]) {
                later.push_back(weighted(sample, 0));
                between.push_back((weighted(sample, 0) + weighted(later.back(), 1) + 1) / 2);
            }
            EXPECT_EQ(decoded.pictures[2].planes[plane], later);
            EXPECT_EQ(decoded.pictures[1].planes[plane], between);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(On, AvsTargets, testing::ValuesIn(avs_targets()), name_of_target);

TEST(AvsStreams, DependOnNeitherThreadsNorPieces) {
    Random random(3);
    for (const int threads : {1, 2, 3, 7, 16}) {
        const Bytes stream = write_stream({.width = 1400, .height = 130, .slices = 0.1}, random);
        EXPECT_TRUE(same(decode(stream, {.threads = threads}, &random), decode(stream, {.threads = 1})));
    }
}

TEST(AvsStreams, DescribeTheirPictures) {
    Random random(4);
    const Decoded decoded = decode(write_stream({.width = 45, .height = 27, .pictures = "IPBBIB"}, random));
    ASSERT_EQ(decoded.types(), "IBBPBI");
    const tw_avs_picture &last = decoded.pictures.back().facts;
    EXPECT_EQ(last.number, 5);
    EXPECT_EQ(last.field_order, 'p');
    EXPECT_EQ(last.lost_macroblocks, 0);
    EXPECT_THAT(last.rate, ElementsAre(30000, 1001));
    EXPECT_THAT(last.sample_aspect, ElementsAre(16, 15));
    EXPECT_THAT((std::array{last.planes[0].width, last.planes[0].height, last.planes[1].width,
                            last.planes[2].height}),
                ElementsAre(45, 27, 23, 14));
    EXPECT_EQ(decode(write_stream({.is_interlaced = true}, random)).pictures[0].facts.field_order, 't');
}

TEST(AvsStreams, MayFollowEachOtherAtAnySize) {
    Random random(5);
    Units streams;
    std::string expected;
    for (const Recipe &recipe :
         {Recipe{}, Recipe{}, Recipe{.width = 16, .height = 2900, .pictures = "IPB", .slices = 0.1},
          Recipe{.width = 8192, .height = 1}}) {
        expected += decode(streams.emplace_back(write_stream(recipe, random))).raw();
    }
    const Decoded all = decode(joined(streams), {.threads = 3});
    EXPECT_THAT(all.losses, ElementsAre());
    EXPECT_EQ(all.pictures.size(), 33);
    EXPECT_TRUE(all.raw() == expected);
}

TEST(AvsStreams, MayHaveUserDataStuffingAndAnEnd) {
    Random random(6);
    const Units units = write_units({.slices = 0.3}, random);
    Units padded{{0x80}};
    for (const Bytes &unit : units) {
        padded.insert(padded.end(), {unit,
                                     Bytes(random.between(0, 5)),
                                     {0, 0, 1, random.pick<std::uint8_t>({0xB2, 0xB5}), 'x', 0x80}});
    }
    padded.push_back({0, 0, 1, 0xB1});
    EXPECT_TRUE(same(decode(joined(padded), {}, &random), decode(joined(units))));
}

TEST(AvsStreams, LoseTheBitsThatBreakUpZeros) {
    BitWriter known(0xB3);
    known.put(1, 24);
    EXPECT_THAT(known.finish(), ElementsAre(0, 0, 1, 0xB3, 0, 0, 2, 0x60));

    Random random(7);
    BitWriter writer(0xB3);
    std::vector<int> values(500);
    for (int &value : values) {
        value = 1 << random.between(0, 20);
        writer.signed_golomb(value);
    }
    const Bytes unit = writer.finish();
    ASSERT_FALSE(std::ranges::search(unit, Bytes{0, 0, 2}).empty());
    const avs::Payload payload({unit.begin() + 3, unit.end()}, false);
    avs::Bits bits(payload);
    for (const int value : values) {
        ASSERT_EQ(bits.signed_golomb(), value);
    }
    EXPECT_EQ(bits.position(), payload.end());
}

TEST(AvsCalls, NameWhatIsWrong) {
    tw_context context{};
    tw_avs_decoder *decoder = nullptr;
    const auto refuses = [&](tw_status status, const char *words) {
        EXPECT_EQ(status, TW_BAD_ARGUMENT) << words;
        EXPECT_THAT(context.error, HasSubstr(words));
    };
    refuses(tw_avs_open(&context, TW_HOST, nullptr), "null");
    refuses(tw_avs_open(&context, TW_DEVICE, &decoder), "TW_CUDA");
    refuses(tw_avs_send(&context, nullptr, "", 0), "null");
    ASSERT_EQ(tw_avs_open(nullptr, TW_HOST, &decoder), TW_OK);
    refuses(tw_avs_send(&context, decoder, nullptr, 1), "null");
    refuses(tw_avs_receive(&context, decoder, nullptr), "null");
    ASSERT_EQ(tw_avs_end(&context, decoder), TW_OK);
    refuses(tw_avs_send(&context, decoder, "x", 1), "has ended");
    tw_avs_close(decoder);
    tw_avs_close(nullptr);
}

TEST(AvsCalls, MayCloseWhileThreadsWork) {
    Random random(8);
    const Bytes stream = write_stream({.width = 640, .height = 160}, random);
    for (int wanted = 1; wanted < 6; ++wanted) {
        tw_context context{.threads = 4};
        tw_avs_decoder *decoder = nullptr;
        ASSERT_EQ(tw_avs_open(&context, TW_HOST, &decoder), TW_OK);
        tw_avs_send(&context, decoder, stream.data(), stream.size());
        tw_avs_end(&context, decoder);
        for (int n = 0; n < wanted; ++n) {
            const tw_avs_picture *picture = nullptr;
            EXPECT_EQ(tw_avs_receive(&context, decoder, &picture), TW_OK);
            EXPECT_EQ(picture->number, n);
        }
        tw_avs_close(decoder);
    }
}

} // namespace
} // namespace tilewright::test
