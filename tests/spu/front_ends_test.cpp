// SPEs through the command line, C programs and a generator.
#include "tests/spu_machine/binutils.h"
#include "tests/support/shell.h"

#include <nlohmann/json.hpp>

namespace tilewright::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class SpuFrontEnds : public InFolder {
protected:
    SpuFrontEnds() {
        write("piped.json", "\xEF\xBB\xBF{\r\n\"format\": 1,\r\n\"spu\": {\"skeleton\": \"farm(4, "
                            "pipe(seq(erode), seq(dilate)))\"}}\r\n");
    }
};

TEST_F(SpuFrontEnds, RunGivesTheSameFileWithStatisticsAndATrace) {
    succeed(
        "p='gray | open | canny(50, 150)'\n"
        "tilewright run \"$p\" coffee.png -o cpu.png\n"
        "tilewright run \"$p\" coffee.png -o six.png --target spu --spes 6 --stats six.json --trace "
        "trace.json\n"
        "tilewright run open coffee.png -o open.png\n"
        "tilewright run open coffee.png -o fused.png --target spu --stats fused.json\n"
        "tilewright run open coffee.png -o piped.png --target spu --stats pipe.json --schedule piped.json\n"
        "cmp cpu.png six.png; cmp open.png fused.png; cmp open.png piped.png");
    const json stats = json::parse(read("six.json"));
    EXPECT_EQ(stats["simulated"], true);
    EXPECT_EQ(stats["spes"], 6);
    EXPECT_GT(stats["cycles"], 100000);
    EXPECT_GT(stats["dma_bytes"], 600 * 400 * 4);
    EXPECT_THAT(stats["local_store_bytes"].get<int>(), AllOf(testing::Gt(10000), testing::Le(256 << 10)));
    EXPECT_THAT(stats["dma_stall_fraction"].get<double>(), AllOf(testing::Gt(0), testing::Lt(1)));
    EXPECT_GT(json::parse(read("trace.json"))["traceEvents"].size(), 60);
    // The schedule is part of the cache's key.
    EXPECT_EQ(json::parse(read("fused.json"))["each_spe"][1]["signal_stall_cycles"], 0);
    EXPECT_GT(json::parse(read("pipe.json"))["each_spe"][1]["signal_stall_cycles"], 0);
}

TEST_F(SpuFrontEnds, WrongCallsWriteNothing) {
    const std::string run = "tilewright run open coffee.png -o out.png ";
    expect_failure(run + "--stats s.json", 2, {"--target spu"});
    expect_failure(run + "--target spu --spes 17", 2, {"--spes", "16"});
    expect_failure(run + "--target spu --spes 6 --schedule piped.json --stats s.json", 2, {"needs 8 SPEs"});
    expect_failure(run + "--schedule piped.json", 2, {"is for spu"});
    expect_failure(run + "--schedule coffee.png", 2, {"coffee.png", "not JSON"});
    expect_failure(run + "--schedule none.json", 1, {"none.json"});
    expect_failure(run + "--target spu --stats none/s.json", 1, {"none/s.json"});
    for (const char *taken : {"out.png", "coffee.png", "s.json --trace s.json"}) {
        expect_failure(run + "--target spu --stats " + taken, 2, {"a file of its own"});
    }
    expect_failure(
        "tilewright compile 'gaussian(size=4001)' --name big --type f32 --channels 1 --target spu -o big", 1,
        {"bytes of local store", "smaller kernel"});
    EXPECT_EQ(succeed("ls"), "coffee.png\npiped.json\n");
}

TEST_F(SpuFrontEnds, ExplainShowsTilesAndTheHostsStages) {
    EXPECT_THAT(
        succeed("tilewright explain 'open | canny(50, 150)' --target spu --spes 16 --schedule piped.json"),
        AllOf(HasSubstr("in tiles of"), HasSubstr("on 8 SPEs"), HasSubstr("on 16 SPEs"),
              HasSubstr("erode (u8): local store of seq 1"), HasSubstr("canny_hysteresis, on the host"),
              HasSubstr("farm(4, pipe(seq(erode), seq(dilate)))")));
}

TEST_F(SpuFrontEnds, LibrariesLinkWithPlainCAndComeWithTheirPrograms) {
    write("main.c", R"(
#include "plain.h"
#include "both.h"
#include "alone.h"
int main(void) {
    unsigned char samples[] = {0, 90, 0}, means[3] = {0}, edges[3] = {1, 1, 1};
    const tw_view input = tw_image(samples, TW_U8, 3, 1, 1), output = tw_image(means, TW_U8, 3, 1, 1);
    const tw_view mask = tw_image(edges, TW_U8, 3, 1, 1);
    tw_spu_machine machine = {0};
    tw_context context = {0};
    context.target = TW_SPU;
    if (plain(&context, &input, &output) != TW_UNSUPPORTED) return 1;
    if (alone(&context, &input, &mask) != TW_OK || edges[1] != 0) return 2;
    context.stream = &machine;
    return both(&context, &input, &output) != TW_OK || means[1] != 30 || machine.stats.cycles == 0;
})");
    write("cpu.c", "#include \"plain.h\"\nint main(void) { return plain(NULL, NULL, NULL) == TW_OK; }");
    succeed(
        "c='tilewright compile --type u8 --channels 1 -o .'\n"
        "$c 'box(3)' --name plain; $c 'box(3)' --name both --target x86,SPU; $c 'canny(1, 2)' --name alone "
        "--target spu\n"
        "cc -std=c99 -Wall -Werror main.c libplain.a libboth.a libalone.a -lpthread -lm -ldl; ./a.out\n"
        "cc cpu.c libplain.a libboth.a -lpthread -lm -ldl; ./a.out; test -z \"$(nm a.out | grep tw_spu)\"");
    EXPECT_EQ(succeed("ls *.spu.*"),
              "alone.1.spu.elf\nalone.1.spu.s\nalone.2.spu.elf\nalone.2.spu.s\nboth.spu.elf\nboth.spu.s\n");
    if (has_spu_binutils()) {
        const std::string elf = read("both.spu.elf");
        EXPECT_TRUE(binutils_agrees(read("both.spu.s"), {elf.begin(), elf.end()}));
    }
}

TEST_F(SpuFrontEnds, AGeneratorRunsOverAWorkList) {
    write("main.c", R"(
#include "half_pixels.h"
int main(void) {
    static unsigned char frame[40][40], predicted[8][16];
    const int32_t items[][4] = {{3, 5, 0, 0}, {20, 1, 8, 0}};
    for (int i = 0; i < 1600; ++i) frame[i / 40][i % 40] = (unsigned char)(2 * (i % 40) + 4 * (i / 40));
    const tw_view input = tw_image(frame, TW_U8, 40, 40, 1), list = tw_image(items, TW_I32, 4, 2, 1);
    const tw_view output = tw_image(predicted, TW_U8, 16, 8, 1);
    tw_spu_machine machine = {0};
    tw_context context = {0};
    context.target = TW_SPU;
    context.stream = &machine;
    if (half_pixels(&context, &input, &list, &output) != TW_OK) return puts(context.error);
    printf("%d %d on %d", predicted[0][0], predicted[7][15], machine.spes_used);
})");
    EXPECT_EQ(succeed("d='" HALF_PIXELS_DIR
                      "'; cc main.c -I\"$d\" \"$d/libhalf_pixels.a\" -lpthread -lm -ldl; ./a.out"),
              "29 89 on 4");
}

} // namespace
} // namespace tilewright::test
