#include "apps/common/array.h"
#include "apps/common/calls.h"
#include "reference/avs.h"
#include "tests/avs/decoding.h"

namespace tilewright::test {
namespace {

using Blocks = std::vector<tw_avs_block>;
using References = std::array<Pixels, 2>;

Pixels expected_of(tw_avs_plane plane, const References &references, const Blocks &blocks, Pixels predicted) {
    for (const tw_avs_block &block : blocks) {
        Pixels(TW_U8, block.width, block.height, 1).each([&](int i, int j, int) {
            const std::int64_t x = block.x + i;
            const std::int64_t y = block.y + j;
            const auto from = [&](int n) {
                const auto [dx, dy] = block.vectors[n];
                return plane == TW_AVS_LUMA
                           ? reference::avs_luma(references[n], (4 * x) + dx, (4 * y) + dy)
                           : reference::avs_chroma(references[n], (8 * x) + dx, (8 * y) + dy);
            };
            predicted(block.x + i, block.y + j) =
                block.references == TW_AVS_BOTH ? (from(0) + from(1) + 1) >> 1 : from(block.references - 1);
        });
    }
    return predicted;
}

/// In most cells of a grid, in any order.
Blocks draw_blocks(Random &random, int unit, const Pixels &predicted, int reach) {
    const auto any = [&] {
        return random.chance(0.01) && reach > 99 ? random.pick({INT32_MIN, INT32_MAX})
                                                 : random.between(-reach, reach);
    };
    Blocks blocks;
    for (int y = 0; y + (2 * unit) <= predicted.height; y += 2 * unit) {
        for (int x = 0; x + (4 * unit) <= predicted.width; x += 4 * unit) {
            if (random.chance(0.9)) {
                const int columns = random.between(1, 4);
                blocks.insert(blocks.begin() + random.between(0, static_cast<int>(blocks.size())),
                              {x + (unit * random.between(0, 4 - columns)),
                               y,
                               unit * columns,
                               unit * random.pick({1, 2, 2}),
                               random.between(1, 3),
                               {{any(), any()}, {any(), any()}}});
            }
        }
    }
    return blocks;
}

class AvsInterpolation : public testing::TestWithParam<tw_target> {
protected:
    void SetUp() override { TW_SKIP_UNLESS_RUNNABLE(GetParam()); }

    void run(tw_avs_plane plane, const tw_view *first, const tw_view *second, const Blocks &blocks,
             const tw_view &predicted) {
        apps::check(
            tw_avs_interpolate(&context, plane, first, second, blocks.data(), blocks.size(), &predicted),
            context);
    }

    tw_context context{.target = GetParam()};
};

TEST_P(AvsInterpolation, EqualsTheReference) {
    Random random(1);
    for (int trial = 0; trial < (GetParam() >= TW_CUDA ? 6 : 40); ++trial) {
        const auto plane = static_cast<tw_avs_plane>(trial % 2);
        const References references{random.image(TW_U8, 150, 90, 1),
                                    random.image(TW_U8, random.side(170), random.side(99), 1)};
        const Pixels before = random.image(TW_U8, random.between(32, 150), random.between(16, 90), 1);
        const Blocks blocks =
            draw_blocks(random, plane == TW_AVS_LUMA ? 8 : 4, before, random.pick({8, 40, 900}));
        const Buffer first(references[0], Arrangement::any(random));
        const Buffer second(references[1], Arrangement::any(random));
        Buffer predicted(before, Arrangement::any(random));
        run(plane, &first.view, &second.view, blocks, predicted.view);
        ASSERT_TRUE(same(predicted.image(), expected_of(plane, references, blocks, before))) << trial;
        EXPECT_TRUE(predicted.surroundings_intact());
    }
}

/// Threads share a long list. The planes are those of NV12 too, whose samples lie apart.
TEST_P(AvsInterpolation, TakesAWholePlaneOfChroma) {
    Random random(4);
    const Pixels plane = random.image(TW_U8, 320, 256, 1);
    const Blocks blocks = draw_blocks(random, 4, plane, 40);
    const Pixels expected = expected_of(TW_AVS_CHROMA, {plane, plane}, blocks, plane);
    for (const int channels : {1, 2}) {
        const Pixels both = drawn(TW_U8, 320, 256, plane, channels);
        std::array buffers{Buffer(both), Buffer(both)};
        for (Buffer &buffer : buffers) {
            buffer.view.channels = 1;
            buffer.view.pixel_stride = channels;
        }
        context.threads = 3;
        run(TW_AVS_CHROMA, &buffers[0].view, &buffers[0].view, blocks, buffers[1].view);
        EXPECT_TRUE(same(buffers[1].image(), expected));
    }
}

/// Black and white take the sums to their limits. No vector leaves the plane, so it is read where it is.
TEST_P(AvsInterpolation, HasRoomAtEveryPosition) {
    Random random(2);
    const Pixels plane = drawn(TW_U8, 16 * 17, 16 * 5, [&](int x, int y) {
        return y < 40 ? 255 * ((((x + 1) / 2) ^ (y / 2)) & 1) : 255 * random.between(0, 1);
    });
    for (const int side : {8, 16}) {
        Blocks blocks;
        for (int i = 0; i < 16 * 4; ++i) {
            blocks.push_back(
                {i % 16 * 16, i / 16 * 16, side, side, TW_AVS_SECOND, {{}, {8 + (i % 4), 8 + (i / 4 % 4)}}});
        }
        const Buffer second(plane);
        const Buffer predicted(plane);
        run(TW_AVS_LUMA, nullptr, &second.view, blocks, predicted.view);
        EXPECT_TRUE(same(predicted.image(), expected_of(TW_AVS_LUMA, {plane, plane}, blocks, plane)));
    }
}

TEST_P(AvsInterpolation, KeepsAFirstPassThatExceeds16Bits) {
    const Buffer first(drawn(TW_U8, 6, 8, [](int x, int) { return x == 2 || x == 3 ? 255 : 0; }));
    const Buffer predicted(Pixels(TW_U8, 8, 8, 1));
    run(TW_AVS_LUMA, &first.view, nullptr, {{0, 0, 8, 8, TW_AVS_FIRST, {{1, 2}}}}, predicted.view);
    EXPECT_EQ(predicted.image()(2, 3), 255);
}

TEST_P(AvsInterpolation, WorksInPlaceWhereTheTargetHasItsMemory) {
    Random random(3);
    const Pixels before = random.image(TW_U8, 64, 48, 1);
    const Buffer host(before);
    const apps::Array plane(context, TW_U8, 64, 48);
    apps::copy(context, host.view, plane.view());
    const Blocks blocks{{8, 8, 16, 16, TW_AVS_FIRST, {{65, 2}}}, {24, 8, 8, 8, TW_AVS_FIRST, {{-45, 3}}}};
    run(TW_AVS_LUMA, &plane.view(), nullptr, blocks, plane.view());
    apps::copy(context, plane.view(), host.view);
    EXPECT_TRUE(same(host.image(), expected_of(TW_AVS_LUMA, {before, before}, blocks, before)));
}

INSTANTIATE_TEST_SUITE_P(On, AvsInterpolation, testing::ValuesIn(avs_targets()), name_of_target);

TEST(AvsBlocks, ThatAreWrongAreNamedAndWriteNothing) {
    const Buffer first(drawn(TW_U8, 32, 32, [](int, int) { return 9; }));
    const Pixels black(TW_U8, 32, 32, 1);
    const Buffer predicted(black);
    for (const auto &[block, words] :
         {std::pair{tw_avs_block{20, 0, 8, 8, 1},
                    "block 1, of 8x8 at (20, 0), needs a place and a size that are multiples of 8"},
          {{16, 0, 0, 8, 1}, "multiples of 8"},
          {{24, 0, 16, 8, 1}, "not within predicted, which is 32x32"},
          {{16, -8, 8, 8, 1}, "not within"},
          {{16, 0, 8, 8, 0}, "references 0"},
          {{8, 8, 16, 8, 1}, "overlaps"},
          {{16, 0, 8, 8, 3}, "second, which is null"}}) {
        tw_context context{};
        const Blocks blocks{{0, 0, 16, 16, 1}, block};
        EXPECT_EQ(tw_avs_interpolate(&context, TW_AVS_LUMA, &first.view, nullptr, blocks.data(), 2,
                                     &predicted.view),
                  TW_BAD_ARGUMENT);
        EXPECT_THAT(context.error, testing::HasSubstr(words));
    }
    EXPECT_EQ(tw_avs_interpolate(nullptr, TW_AVS_CHROMA, nullptr, nullptr, nullptr, 0, &predicted.view),
              TW_OK);
    EXPECT_TRUE(same(predicted.image(), black));
    const Buffer wide(Pixels(TW_U16, 32, 32, 1));
    EXPECT_EQ(tw_avs_interpolate(nullptr, TW_AVS_LUMA, &wide.view, nullptr, nullptr, 0, &predicted.view),
              TW_BAD_ARGUMENT);
}

} // namespace
} // namespace tilewright::test
