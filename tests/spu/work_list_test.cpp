#include "cell_spu_backend/work_list.h"
#include "tests/spu/support.h"

namespace tilewright::test {
namespace {

using namespace Halide;
using namespace vars;

using Items = std::vector<std::vector<int>>;

/// Runs over the items, on an output that holds `output` beforehand.
Pixels run_items(const Executable &executable, const std::vector<Pixels> &inputs, const Items &items,
                 const Pixels &output, Random &random, int spes = 0) {
    std::vector<Buffer> buffers;
    for (const Pixels &input : inputs) {
        buffers.emplace_back(input, Arrangement::any(random));
    }
    buffers.emplace_back(drawn(TW_I32, static_cast<int>(items[0].size()), static_cast<int>(items.size()),
                               [&](int i, int item) { return items[item][i]; }));
    buffers.emplace_back(output, Arrangement::any(random));
    std::vector<tw_view> views;
    std::ranges::transform(buffers, std::back_inserter(views), &Buffer::view);
    tw_spu_machine machine{.spes = spes};
    executable.run(views, {}, {.stream = &machine});
    Pixels result = buffers.back().image();
    EXPECT_TRUE(buffers.back().surroundings_intact());
    return result;
}

/// Blocks of 8x6 that lie a fraction of a pixel to the right. A table has the fraction of each.
Algorithm shifted_blocks() {
    const ImageParam frame(UInt(8), 2, "frame");
    const ImageParam quarters(UInt(8), 2, "quarters");
    const Expr weight = cast<std::uint16_t>(quarters(0, 0));
    Func block;
    block(x, y) = cast<std::uint8_t>(((4 - weight) * frame(x, y) + weight * frame(x + 1, y) + 2) / 4);
    return spu::over_work_list({.inputs = {{frame.parameter(), 1}, {quarters.parameter(), 1}},
                                .outputs = {{"blocks", {block, {}, {}, 1}}}},
                               {8, 6});
}

TEST(WorkLists, GatherBlocksFromAnywhere) {
    const Executable executable = for_spes({shifted_blocks()});
    Random random(1);
    for (const int spes : {1, 6, 7, 8}) {
        const Pixels frame = random.image(TW_U8, 177, 93, 1);
        const Pixels quarters = drawn(TW_U8, 4, 1, [](int i, int) { return i; });
        const Pixels before = random.image(TW_U8, 101, 67, 1);
        Pixels expected = before;
        Items items;
        for (int cell = 0; cell < 11 * 11; cell += random.between(1, 2)) {
            const std::vector<int> &item = items.emplace_back(
                std::vector{random.between(0, 168), random.between(0, 87), random.between(0, 3), 0,
                            (cell % 11 * 9) + random.between(0, 1), cell / 11 * 6});
            for (int i = 0; i < 8 * 6; ++i) {
                const auto at = [&](int dx) { return frame(item[0] + (i % 8) + dx, item[1] + (i / 8)); };
                expected(item[4] + (i % 8), item[5] + (i / 8)) =
                    std::floor((((4 - item[2]) * at(0)) + (item[2] * at(1)) + 2) / 4);
            }
        }
        EXPECT_TRUE(same(run_items(executable, {frame, quarters}, items, before, random, spes), expected))
            << spes << " SPEs";
    }
}

TEST(WorkLists, TakeBlocksOfAVolume) {
    const ImageParam volume(Int(16), 3, "volume");
    Func deep("deep");
    deep(x, y, c) = cast<int>(volume(x, y, c - 1)) + volume(x, y, c + 1);
    Func block;
    block(x, y, c) = deep(x - 1, y, c) - deep(x + 1, y + 1, c);
    const Algorithm algorithm = spu::over_work_list(
        {.inputs = {{volume.parameter(), 0}}, .outputs = {{"blocks", {block, {}, {}, {}}}}}, {5, 4, 3});
    Random random(2);
    for (const Schedule &schedule : {Schedule{}, under(spu::farm(spu::pipe(spu::seq("deep"), spu::seq())))}) {
        const Pixels input = random.image(TW_I16, 33, 19, 14);
        const Pixels before = random.image(TW_I32, 21, 9, 10);
        Pixels expected = before;
        Items items;
        for (int cell = 0; cell < 4 * 2 * 3; cell += random.between(1, 2)) {
            const std::vector<int> &item = items.emplace_back(
                std::vector{random.between(1, 27), random.between(0, 14), random.between(1, 10), cell % 4 * 5,
                            cell / 4 % 2 * 5, cell / 8 * 3});
            Pixels(TW_U8, 5, 4, 3).each([&](int i, int j, int k) {
                const auto sum = [&](int u, int v) {
                    return input(item[0] + u, item[1] + v, item[2] + k - 1) +
                           input(item[0] + u, item[1] + v, item[2] + k + 1);
                };
                expected(item[3] + i, item[4] + j, item[5] + k) = sum(i - 1, j) - sum(i + 1, j + 1);
            });
        }
        EXPECT_TRUE(
            same(run_items(for_spes({algorithm}, schedule), {input}, items, before, random, 7), expected));
    }
}

TEST(WorkLists, ThatAreWrongSayWhichItem) {
    const Executable executable = for_spes({shifted_blocks()});
    Random random(3);
    const Pixels image(TW_U8, 40, 30, 1);
    const auto with = [&](const Items &items) {
        return [&, items] { run_items(executable, {image, image}, items, image, random); };
    };
    EXPECT_THAT(with({{0, 0, 0, 0, 0, 0}, {32, 0, 0, 0, 8, 0}}),
                fails_with<UsageError>("item 1 needs frame from x = 32 to 40", "0 to 39"));
    EXPECT_THAT(with({{0, 0, 0, 0, 0, -1}}), fails_with<UsageError>("item 0 needs blocks from y = -1"));
    EXPECT_THAT(with({{0, 0, 0, 0, 7, 5}, {0, 0, 0, 0, 30, 20}, {0, 0, 0, 0, 14, 10}}),
                fails_with<UsageError>("items 0 and 2", "overlapping"));
    EXPECT_THAT(with({{0, 0, 0, 0}}), fails_with<UsageError>("4 wide", "6 numbers"));
}

TEST(WorkLists, NeedSpesAndOneGroup) {
    EXPECT_THAT([] { compile_executable({shifted_blocks()}, TW_CPU, {}); },
                fails_with<UsageError>("run on SPEs"));
    const Algorithm edges = variants_of("canny(10, 20)", {TW_U8, 1})[0];
    EXPECT_THAT([&] { for_spes({spu::over_work_list(edges, {8, 8})}); },
                fails_with<UsageError>("over a work list", "irregular"));
    EXPECT_THAT([&] { spu::over_work_list(edges, {8, 0}); }, fails_with<UsageError>("8x0", "2 or 3 sides"));
    EXPECT_THAT([&] { spu::over_work_list(edges, {8, 8, 8}); }, fails_with<UsageError>("does not suit"));
}

} // namespace
} // namespace tilewright::test
