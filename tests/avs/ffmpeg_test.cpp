// Random streams, beside FFmpeg's decoder. That overflows at quarter samples near white, so a stream is
// either calm or has no such vectors.
#include "reference/avs_ffmpeg.h"
#include "tests/avs/decoding.h"

namespace tilewright::test {
namespace {

void expect_as_ffmpeg(unsigned seed, Recipe recipe) {
    Random random(seed);
    int passed_over = 0;
    for (int trial = 0; trial < 25; ++trial) {
        // Wide ones have several strips of the loop filter, and several bands.
        recipe.width = random.between(1, trial % 8 == 0 ? 1100 : 150);
        recipe.height = recipe.is_interlaced ? 32 * random.between(1, 3) : random.between(1, 120);
        recipe.first_distance = random.pick({0, 100, 251});
        const Bytes stream = write_stream(recipe, random);
        // FFmpeg goes wrong at the bits that keep a slice from looking like a start code.
        if (recipe.chroma_format != 0 && !std::ranges::search(stream, Bytes{0, 0, 2}).empty()) {
            ASSERT_LT(++passed_over, 3);
            continue;
        }
        Decoded theirs;
        reference::decode_with_ffmpeg(stream, true, [&](reference::AvsPlanes planes) {
            theirs.add({.planes = {planes[0], planes[1], planes[2]}});
        });
        ASSERT_EQ(theirs.pictures.size(), recipe.pictures.size());
        ASSERT_TRUE(same(decode(stream), theirs))
            << recipe.width << "x" << recipe.height << ", trial " << trial;
    }
}

TEST(AvsAsFfmpeg, IntraPicturesAtAnyQp) {
    expect_as_ffmpeg(1, {.pictures = "III", .is_loud = true});
}

TEST(AvsAsFfmpeg, PredictedPicturesAtAnyQp) {
    expect_as_ffmpeg(2, {.pictures = "IPPP", .is_loud = true, .has_even_vectors = true});
}

TEST(AvsAsFfmpeg, EveryTypeOfMacroblock) {
    expect_as_ffmpeg(3, {.pictures = "IPBBPBIBBBPpb"});
}

TEST(AvsAsFfmpeg, Slices) {
    expect_as_ffmpeg(4, {.pictures = "IPPIPBP", .slices = 0.4, .has_long_slices = true});
}

TEST(AvsAsFfmpeg, LowDelay) {
    expect_as_ffmpeg(5, {.pictures = "IPPIP", .has_low_delay = true});
}

TEST(AvsAsFfmpeg, TheEarlySyntax) {
    expect_as_ffmpeg(6, {.pictures = "IPBBP", .chroma_format = 0});
}

TEST(AvsAsFfmpeg, InterlacedFrames) {
    expect_as_ffmpeg(7, {.pictures = "IPBP", .is_interlaced = true});
}

} // namespace
} // namespace tilewright::test
