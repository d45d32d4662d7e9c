#include "tests/spu/support.h"

namespace tilewright::test {
namespace {

using spu::farm;
using spu::seq;

TEST(Skeletons, ReadAsTheyAreWritten) {
    const spu::Skeleton skeleton = farm(4, spu::pipe(seq("erode"), farm(2, seq("dilate", "gaussian#2"))));
    const std::string text = "farm(4, pipe(seq(erode), farm(2, seq(dilate, gaussian#2))))";
    EXPECT_EQ(to_text(skeleton), text);
    EXPECT_EQ(
        to_text(spu::parse_skeleton(" farm ( 4,pipe(seq(erode) ,\r\n farm(2,seq(dilate,gaussian#2)) ) ) ")),
        text);
    EXPECT_EQ(to_text(spu::parse_skeleton("farm(seq())")), to_text(spu::Skeleton{}));
}

TEST(Skeletons, ThatAreWrongSayWhy) {
    std::string deep;
    for (int i = 0; i < 10000; ++i) {
        deep += "pipe(";
    }
    for (const auto &[text, words] : std::vector<std::pair<std::string, std::string>>{
             {"", "seq, pipe or farm at character 1"},
             {"seq(erode", "`)`"},
             {"seq(erode,)", "the name of a stage"},
             {"seq(erode) seq(dilate)", "its end"},
             {"farm(0, seq())", "from 1 to 16"},
             {"farm(99999999999, seq())", "from 1 to 16"},
             {deep, "less nesting"},
             {"farm(9, pipe(seq(erode), seq(dilate)))", "needs 18 SPEs"},
             {"pipe(farm(seq(erode)), seq())", "outermost"},
             {"pipe(seq(), seq(dilate))", "only the last"},
             {"pipe(seq(erode), seq(erode))", "erode twice"},
             {"pipe(seq(dilate), seq(erode))", "dilate before erode"},
             {"pipe(seq(erod), seq())", "did you mean erode"},
             {"seq(input)", "no SPE computes"}}) {
        EXPECT_THAT(
            [&text = text] { for_spes(variants_of("open", {TW_U8, 1}), under(spu::parse_skeleton(text))); },
            fails_with<UsageError>(words));
    }
}

TEST(Skeletons, NeedTheirSpes) {
    const Executable executable =
        for_spes(variants_of("open", {TW_U8, 1}), under(farm(4, spu::pipe(seq("erode"), seq("dilate")))));
    for (const auto &[spes, words] :
         {std::pair{6, "needs 8 SPEs, but the call has 6"}, {17, "1 to 16 SPEs, not 17"}}) {
        tw_spu_machine machine{.spes = spes};
        EXPECT_THAT([&] { run_on(machine, executable, Pixels(TW_U8, 9, 9, 1)); },
                    fails_with<UsageError>(words));
    }
}

TEST(Skeletons, PassTilesBetweenLocalStores) {
    const Pixels input = Random(1).image(TW_U8, 640, 400, 1);
    tw_spu_machine machine{};
    const Executable executable =
        for_spes(variants_of("open", {TW_U8, 1}), under(spu::pipe(seq("erode"), seq("dilate"))));
    EXPECT_TRUE(same(run_on(machine, executable, input), run("open", input)));
    EXPECT_EQ(machine.spes_used, 2);
    // The first gets the input and puts the eroded image. The second gets none of that, and puts the result.
    const auto images_moved = [&](int spe) {
        return static_cast<double>(machine.stats.spe[spe].dma_bytes) / (640 * 400);
    };
    EXPECT_NEAR(images_moved(0), 2.25, 0.25);
    EXPECT_NEAR(images_moved(1), 1.1, 0.1);
    EXPECT_GT(machine.stats.spe[1].signal_stall_cycles, 0);
}

struct Placed {
    const char *text, *skeleton;
    Format format;

    friend std::ostream &operator<<(std::ostream &stream, const Placed &test) {
        return stream << test.skeleton;
    }
};

using AnySkeleton = testing::TestWithParam<Placed>;

TEST_P(AnySkeleton, GivesThePixelsOfTheDefault) {
    const auto [text, skeleton, format] = GetParam();
    const auto variants = variants_of(text, format);
    Schedule schedule = under(spu::parse_skeleton(skeleton));
    // Small tiles make many hand-overs.
    schedule.spu.groups["output"] = {.columns = 48, .rows = 8};
    const Executable placed = for_spes(variants, schedule);
    const Executable fused = for_spes(variants);
    Random random(2);
    for (const auto &[width, height] : {std::pair{1, 1}, {7, 5}, {1, 137}, {203, 131}}) {
        const Pixels input = random.image(format.type, width, height, format.channels);
        tw_spu_machine machine{.spes = random.pick({8, 11, 16})};
        EXPECT_TRUE(same(run_all(placed, {input}, 1, {}, {.arrange = &random, .machine = &machine})[0],
                         run_all(fused, {input}, 1)[0]));
    }
}

constexpr const char *diamond =
    "a = gaussian(5); b = a | median(3); c = a | dilate(5); u16(a + b + c + input)";

INSTANTIATE_TEST_SUITE_P(
    Of, AnySkeleton,
    testing::Values(
        Placed{"open", "farm(4, pipe(seq(erode), seq(dilate)))", {TW_U8, 1}},
        Placed{"open", "seq(erode, dilate)", {TW_U16, 3}},
        Placed{"open(5)", "farm(pipe(seq(erode), seq(dilate_rows), seq()))", {TW_U8, 5}},
        Placed{"harris", "pipe(farm(3, seq(harris_gradient)), farm(5, seq(harris)))", {TW_U8, 1}},
        Placed{"harris",
               "farm(2, pipe(seq(harris_gradient), farm(2, pipe(seq(harris_rows))), seq()))",
               {TW_F32, 1}},
        Placed{diamond, "pipe(seq(gaussian), seq(median), seq(dilate), seq())", {TW_U8, 3}},
        Placed{diamond, "pipe(farm(2, seq(gaussian)), farm(3, seq(median)), farm(2, seq()))", {TW_U8, 1}},
        Placed{"pyr_down | gaussian(3) | pyr_up | gaussian(3)",
               "pipe(seq(pyr_down), seq(gaussian), seq(pyr_up), seq(gaussian#2))",
               {TW_U8, 1}},
        Placed{"gaussian(5) | canny(20, 60) | dilate",
               "farm(pipe(seq(gaussian), seq(canny_planes), seq(dilate)))",
               {TW_U8, 1}}));

} // namespace
} // namespace tilewright::test
