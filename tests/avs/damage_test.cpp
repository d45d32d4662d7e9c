#include "tests/avs/decoding.h"

namespace tilewright::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// With one slice a picture, the header of picture `n` in the stream's order.
constexpr int header_of(int n) {
    return 1 + (2 * n);
}

TEST(AvsRefusals, NameWhatTheStreamUses) {
    Random random(1);
    for (const auto &[recipe, words] :
         {std::pair{Recipe{.profile = 0x48}, "profile is 0x48 (Guangdian, or AVS+)"},
          {Recipe{.profile = 0x77}, "profile is 0x77"},
          {Recipe{.chroma_format = 2}, "4:2:2"},
          {Recipe{.is_interlaced = true, .has_fields = true}, "interlaced coding"},
          {Recipe{.width = 8193, .height = 16, .pictures = "I"}, "8193x16, and the limit is 8192"}}) {
        const Bytes stream = write_stream(recipe, random);
        const Decoded decoded = decode(joined({stream, stream, write_stream({.pictures = "IP"}, random)}));
        EXPECT_THAT(decoded.losses, ElementsAre(AllOf(HasSubstr("TW_UNSUPPORTED"), HasSubstr(words))));
        EXPECT_EQ(decoded.types(), "IP");
    }
}

TEST(AvsDamage, NoPictureIsALoss) {
    Random random(2);
    EXPECT_THAT(decode({}).losses, ElementsAre(HasSubstr("no AVS picture")));
    EXPECT_THAT(decode(write_stream({.pictures = ""}, random)).losses,
                ElementsAre(HasSubstr("no AVS picture")));
    EXPECT_THAT(decode(Bytes(999, 'x')).losses, ElementsAre(HasSubstr("no start code")));
}

TEST(AvsDamage, ACutKeepsThePicturesBeforeIt) {
    Random random(3);
    const Units units = write_units({.width = 48, .height = 32, .pictures = "IPP"}, random);
    const Bytes stream = joined(units);
    const Decoded whole = decode(stream);
    const std::size_t last = joined({units.begin(), units.begin() + header_of(2)}).size();
    // Zeros alone are stuffing, and the last byte may have only the bit that ends the slice.
    for (std::size_t size = last + 3; size + 1 < stream.size(); ++size) {
        const Decoded cut = decode({stream.data(), stream.data() + size}, {.threads = 1});
        ASSERT_THAT(cut.losses, testing::Contains(HasSubstr("TW_BAD_DATA"))) << size;
        ASSERT_GE(cut.pictures.size(), 2);
        EXPECT_EQ(cut.pictures[1].planes, whole.pictures[1].planes);
    }
}

TEST(AvsDamage, ALostSliceRepeatsTheReference) {
    Random random(4);
    Units units = write_units(
        {.width = 64, .height = 48, .pictures = "IPIP", .slices = 1, .may_filter = false}, random);
    const Decoded whole = decode(joined(units));
    // Each picture is four units. This is the middle row of the second.
    units.erase(units.begin() + 7);
    const Decoded decoded = decode(joined(units));
    EXPECT_THAT(decoded.losses, ElementsAre(AllOf(HasSubstr("picture 1 (P"),
                                                  HasSubstr("4 of its 12 macroblocks, from x = 0, y = 16"))));
    ASSERT_EQ(decoded.types(), "IPIP");
    EXPECT_EQ(decoded.pictures[1].facts.lost_macroblocks, 4);
    Bytes expected = whole.pictures[1].planes[0];
    std::copy_n(&whole.pictures[0].planes[0][64 * 16], 64 * 16, &expected[64 * 16]);
    EXPECT_EQ(decoded.pictures[1].planes[0], expected);
    EXPECT_EQ(decoded.pictures[2].planes, whole.pictures[2].planes);
}

TEST(AvsDamage, ALostSliceWithNoReferenceIsGrey) {
    Random random(5);
    Units units =
        write_units({.width = 32, .height = 32, .pictures = "I", .slices = 1, .may_filter = false}, random);
    units.pop_back();
    const Decoded decoded = decode(joined(units));
    EXPECT_THAT(decoded.losses, ElementsAre(HasSubstr("2 of its 4 macroblocks")));
    ASSERT_EQ(decoded.types(), "I");
    const Bytes &luma = decoded.pictures[0].planes[0];
    EXPECT_EQ(Bytes(luma.begin() + (32 * 16), luma.end()), Bytes(32 * 16, 128));
}

TEST(AvsDamage, ALostStartLastsUntilTheNextIntraPicture) {
    Random random(6);
    Units units = write_units({.pictures = "IPBIBP", .has_even_vectors = true}, random);
    const Decoded whole = decode(joined(units));
    units.erase(units.begin() + header_of(0), units.begin() + header_of(1));
    const Decoded decoded = decode(joined(units));
    EXPECT_THAT(decoded.losses, ElementsAre(HasSubstr("the P picture"), HasSubstr("the B picture"),
                                            HasSubstr("refers to is missing")));
    ASSERT_EQ(decoded.types(), "IP");
    EXPECT_EQ(decoded.pictures[1].planes, whole.pictures[5].planes);

    units.erase(units.begin());
    EXPECT_THAT(decode(joined(units)).losses, ElementsAre(HasSubstr("no sequence header")));
}

TEST(AvsDamage, ALostHeaderOrExtraBitsAreToldOf) {
    Random random(7);
    const Units units = write_units({.pictures = "IPP"}, random);
    Units headless = units;
    headless.erase(headless.begin() + header_of(2));
    EXPECT_THAT(decode(joined(headless)).losses, ElementsAre(HasSubstr("its slice fits no picture")));
    EXPECT_THAT(decode(joined({joined(units), {0xAA, 0xBB}})).losses,
                ElementsAre(HasSubstr("past its last macroblock")));
}

void mutate(Bytes &stream, Random &random) {
    const auto place = [&] {
        return stream.begin() + random.between(0, static_cast<int>(stream.size()) - 1);
    };
    const auto at = place();
    const auto end = at + std::min<int>(random.pick({1, 4, 30, 400}), stream.end() - at - 1);
    switch (random.between(0, 5)) {
    case 0:
        *at ^= 1 << random.between(0, 7);
        break;
    case 1:
        std::generate(at, end, [&] { return random.between(0, 255); });
        break;
    case 2:
        std::generate(at, end, [&] { return random.chance(0.6) ? 0 : random.pick({2, 0x10, 0xFF}); });
        break;
    case 3:
        stream.erase(at, end);
        break;
    case 4:
        stream.insert(at, {0, 0, 1, random.pick<std::uint8_t>({0, 1, 2, 0xB0, 0xB1, 0xB3, 0xB6})});
        break;
    default:
        const Bytes copy(at, end);
        stream.insert(place(), copy.begin(), copy.end());
    }
}

TEST(AvsDamage, OfAnyKindEndsAtTheNextSequence) {
    Random random(8);
    const Bytes next = write_stream({.width = 32, .height = 32, .pictures = "IPB"}, random);
    const std::string expected = decode(next).raw();
    int told = 0;
    constexpr int trials = 600;
    for (int trial = 0; trial < trials; ++trial) {
        Units units = write_units({.width = random.between(16, 100),
                                   .height = random.between(16, 70),
                                   .pictures = "IPBBPIB",
                                   .slices = 0.3,
                                   .is_loud = true,
                                   .has_random_weights = true,
                                   .chroma_format = trial % 8 == 0 ? 0 : 1},
                                  random);
        for (int left = random.pick({1, 3, 20}); left > 0; --left) {
            // A sequence header's damage may ask for pictures so large that they slow the test.
            mutate(units[random.between(trial % 40 == 0 ? 0 : 1, static_cast<int>(units.size()) - 1)],
                   random);
        }
        const Bytes stream = joined({joined(units), {0, 0, 1, 0xB1}, next});
        const Decoded decoded = decode(stream, {.threads = 1});
        ASSERT_TRUE(decoded.raw().ends_with(expected)) << trial;
        told += decoded.losses.empty() ? 0 : 1;

        const Decoded again = decode(stream, {.threads = 3}, &random);
        ASSERT_EQ(again.losses, decoded.losses) << trial;
        ASSERT_TRUE(again.raw() == decoded.raw()) << trial;
    }
    EXPECT_GT(told, trials * 3 / 4);
}

} // namespace
} // namespace tilewright::test
