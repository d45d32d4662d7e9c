// Tiles, transfers and the local store. The simulator stops at any illegal transfer, and at any byte that is
// put outside an output's rows.
#include "tests/spu/support.h"

#include <sys/mman.h>

namespace tilewright::test {
namespace {

TEST(SpuTransfers, TakeAnyAddressWidthAndStride) {
    constexpr int rows = 11;
    constexpr std::uint8_t marker = 0x5A;
    const Executable executable = for_spes(variants_of("dilate", {TW_U8, 1}));
    Random random(1);
    for (int offset = 0; offset < 16; ++offset) {
        for (const int width : {1, 2, 15, 16, 17, 47, 64}) {
            const Pixels pixels = random.image(TW_U8, width, rows, 1);
            std::array<std::vector<std::uint8_t>, 2> memory;
            std::vector<tw_view> views;
            for (std::vector<std::uint8_t> &bytes : memory) {
                const int stride =
                    random.pick({width, (width + 15) / 16 * 16, width + random.between(1, 20)});
                bytes.assign((std::size_t{rows} * stride) + 32, marker);
                views.push_back(tw_image(&bytes[views.empty() ? random.pick({0, 15 - offset}) : offset],
                                         TW_U8, width, rows, 1));
                views.back().row_stride = stride;
            }
            pixels.copy_to(views[0]);
            executable.run(views);
            ASSERT_TRUE(same(Pixels(views[1]), reference::run(Dilate{}, pixels))) << "at offset " << offset;
            drawn(TW_U8, width, rows, [](int, int) { return marker; }).copy_to(views[1]);
            ASSERT_THAT(memory[1], testing::Each(marker));
        }
    }
}

TEST(SpuTransfers, CrossAMultipleOfFourGigabytes) {
    constexpr std::uint64_t line = 1ULL << 32;
    constexpr std::uint64_t size = line + (1 << 20);
    const std::shared_ptr<void> memory(
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
        [](void *start) { munmap(start, size); });
    char *boundary = static_cast<char *>(memory.get()) +
                     (line - ((tw_spu_address(memory.get()) + 0x80000) % line)) + 0x80000;
    const Pixels pixels = Random(2).image(TW_U8, 160, 40, 1);
    const Executable executable = for_spes(variants_of("median", {TW_U8, 1}));
    for (const int before : {3248, 3253}) {
        const tw_view astride = tw_image(boundary - before, TW_U8, 160, 40, 1);
        const Buffer other(pixels);
        executable.run({other.view, astride});
        EXPECT_TRUE(same(Pixels(astride), reference::run(Median{}, pixels)));
        pixels.copy_to(astride);
        executable.run({astride, other.view});
        EXPECT_TRUE(same(other.image(), reference::run(Median{}, pixels)));
    }
}

TEST(SpuTiles, FillTheLocalStoreAndMoveEachByteAboutOnce) {
    const Pixels input = Random(3).image(TW_U8, 1024, 768, 1);
    tw_spu_machine machine{.spes = 1};
    const Executable executable = for_spes(variants_of("gaussian(5) | median", {TW_U8, 1}));
    EXPECT_TRUE(same(run_on(machine, executable, input), run("gaussian(5) | median", input)));
    EXPECT_THAT(machine.local_store_bytes, testing::AllOf(testing::Gt(128 << 10), testing::Le(256 << 10)));
    const tw_spe_stats &spe = machine.stats.spe[0];
    EXPECT_NEAR(static_cast<double>(spe.dma_bytes) / (1024 * 768), 2.2, 0.2);
    EXPECT_LT(spe.dma_stall_cycles, spe.cycles / 50);
}

TEST(SpuTiles, WrapAroundAnImageThatNoLocalStoreHolds) {
    const Pixels input = Random(4).image(TW_U8, 811, 607, 1);
    const char *text = "gaussian(5, border=wrap) | box(3, border=$border)";
    const How how{.target = TW_SPU, .settings = {{"border", "wrap"}}};
    EXPECT_TRUE(same(run(text, input, how), run(text, input, {.settings = how.settings})));
}

TEST(SpuTiles, SplitManyChannels) {
    const Pixels input = Random(5).image(TW_F32, 9, 7, 3000);
    EXPECT_TRUE(same(run("erode", input, {.target = TW_SPU}), run("erode", input)));
}

TEST(SpuTiles, ThatCannotFitAreAnErrorWithTheBytes) {
    const auto names_the_bytes = testing::ThrowsMessage<Error>(testing::ContainsRegex(
        "needs [0-9]{6,} bytes of local store, most of all for .*, and an SPE has 262144; .*smaller"));
    EXPECT_THAT([] { for_spes(variants_of("gaussian(size=4001)", {TW_F32, 1})); }, names_the_bytes);
    EXPECT_THAT(
        [] {
            run("median($size)", Pixels(TW_U16, 8, 8, 1), {.target = TW_SPU, .settings = {{"size", "401"}}});
        },
        names_the_bytes);
}

TEST(SpuLaunch, GoesThroughLibspe2Too) {
    const Pixels input = Random(6).image(TW_U16, 300, 200, 1);
    const Executable executable = for_spes(variants_of("open", {TW_U16, 1}),
                                           under(spu::farm(spu::pipe(spu::seq("erode"), spu::seq()))));
    tw_spu_machine machine{.spes = 6, .launcher = tw_spu_run_libspe2};
    EXPECT_TRUE(same(run_on(machine, executable, input), run("open", input)));
}

} // namespace
} // namespace tilewright::test
