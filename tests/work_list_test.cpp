#include "schedules/work_list.h"
#include "tests/spu/support.h"
#include "tests/support/route.h"

namespace tilewright::test {
namespace {

using namespace Halide;
using namespace vars;

using Items = std::vector<std::vector<int>>;

class WorkLists : public testing::TestWithParam<tw_target> {
protected:
    void SetUp() override { TW_SKIP_UNLESS_RUNNABLE(GetParam()); }

    static Executable compiled(const std::vector<Algorithm> &variants, const Schedule &schedule = {}) {
        return Executable(compile_executable(variants, GetParam(), schedule), GetParam());
    }
};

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
    executable.run(views, {},
                   {.threads = spes, .stream = WorkLists::GetParam() == TW_SPU ? &machine : nullptr});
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
    return over_work_list({.inputs = {{frame.parameter(), 1}, {quarters.parameter(), 1}},
                           .outputs = {{"blocks", {block, {}, {}, 1}}}},
                          {8, 6});
}

TEST_P(WorkLists, GatherBlocksFromAnywhere) {
    const Executable executable = compiled({shifted_blocks()});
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
        std::ranges::rotate(items, items.begin() + spes - 1);
        EXPECT_TRUE(same(run_items(executable, {frame, quarters}, items, before, random, spes), expected))
            << spes << " SPEs";
    }
}

TEST_P(WorkLists, TakeBlocksOfAVolume) {
    const ImageParam volume(Int(16), 3, "volume");
    Func deep("deep");
    deep(x, y, c) = cast<int>(volume(x, y, c - 1)) + volume(x, y, c + 1);
    Func block;
    block(x, y, c) = deep(x - 1, y, c) - deep(x + 1, y + 1, c);
    const Algorithm algorithm = over_work_list(
        {.inputs = {{volume.parameter(), 0}}, .outputs = {{"blocks", {block, {}, {}, {}}}}}, {5, 4, 3});
    Random random(2);
    for (const Schedule &schedule :
         {Schedule{}, Schedule{.placements = {{"deep", Placement::fused}},
                               .spu = {.skeleton = spu::farm(spu::pipe(spu::seq("deep"), spu::seq()))}}}) {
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
            same(run_items(compiled({algorithm}, schedule), {input}, items, before, random, 7), expected));
    }
}

TEST_P(WorkLists, ThatAreWrongSayWhichItem) {
    const Executable executable = compiled({shifted_blocks()});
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
    EXPECT_THAT(with({{0, 0, 0, 0, 8, 6}, {0, 0, 0, 0, 0, 6}, {0, 0, 0, 0, 0, 0}, {0, 0, 0, 0, 0, 6}}),
                fails_with<UsageError>("items 1 and 3", "overlapping"));
    EXPECT_THAT(with({{0, 0, 0, 0}}), fails_with<UsageError>("4 wide", "6 numbers"));
}

/// Packed lists of windows on a grid take quicker checks.
TEST_P(WorkLists, ShowOneWrongItemAmongMany) {
    const ImageParam frame(UInt(8), 2, "frame");
    Func block;
    block(x, y) = frame(x - 1, y + 2);
    const Executable executable = compiled({over_work_list(
        {.inputs = {{frame.parameter(), 1}}, .outputs = {{"blocks", {block, {}, {}, 1}}}}, {8, 4})});
    const Buffer input(Pixels(TW_U8, 40, 30, 1));
    const Buffer output(Pixels(TW_U8, 43, 30, 1));
    Random random(6);
    for (int trial = 0; trial < 40; ++trial) {
        std::vector<std::array<int, 4>> items(random.between(2, 35));
        for (int cell = 0; auto &item : items) {
            item = {random.pick({1, 33}), random.pick({-2, 24}), 3 + (cell % 5 * 8), 2 + (cell / 5 * 4)};
            cell = (cell + 11) % 35;
        }
        const auto count = static_cast<int>(items.size());
        const auto run = [&] {
            executable.run(std::vector{input.view, tw_image(items.data(), TW_I32, 4, count, 1), output.view},
                           {}, {});
        };
        run();
        const int wrong = random.between(1, count - 1);
        if (const int number = random.between(0, 4); number < 4) {
            items[wrong][number] = random.pick({INT32_MIN, INT32_MAX, std::array{0, -3, -1, -1}[number],
                                                std::array{34, 25, 36, 27}[number]});
            EXPECT_THAT(run, fails_with<UsageError>(fmt::format("item {} needs", wrong)));
        } else {
            items[wrong] = items[0];
            items[wrong][2] -= random.between(0, 1);
            EXPECT_THAT(run, fails_with<UsageError>(fmt::format("items 0 and {} write", wrong)));
        }
    }
}

/// Each item chooses between a stencil of a stencil, a sum over planes and a plain copy.
Func choices(const ImageParam &frame, const ImageParam &modes, int planes) {
    Func across("across");
    across(x, y) = cast<std::int16_t>(frame(x - 1, y)) * 3 - frame(x + 2, y) + cast<std::int16_t>(x ^ y);
    Func costs("costs");
    costs(x, y, c) = cast<std::int32_t>(absd(frame(x, y), frame(x + c, y + 1))) * frame(c, 0);
    const RDom r(0, planes);
    Func least("least");
    least(x, y) = minimum(costs(x, y, r) + costs(x + 1, y - 1, r) + costs(x - 1, y + 1, r));
    const Expr mode = modes(0, 0);
    Func block;
    block(x, y) = cast<std::int16_t>(select(mode == 0, across(x, y - 1) + across(x + 1, y) - across(x, y + 2),
                                            mode == 1, cast<std::int16_t>(least(x, y) + least(x + 1, y)),
                                            cast<std::int16_t>(frame(x + mode % 4, y))));
    return block;
}

/// Small stages that are read transposed, strided, mirrored, by the item's mode and by data.
Func shuffles(const ImageParam &frame, const ImageParam &modes) {
    const Expr mode = modes(0, 0);
    Func across("across");
    across(x, y) =
        Tuple(cast<std::int16_t>(frame(2 * x, y)) * 3 - frame(x + mode % 3, y + 1), frame(y, x) > 99);
    Func costs("costs");
    costs(x, y) = select((x + y) % 3 == 0, across(x, y)[0], across(x + 1, 2)[0]);
    Func scaled("scaled");
    scaled(x, y) = cast<float>(costs(x, y)) * 0.25F + cast<float>(x - y);
    Func chosen("chosen");
    chosen(x, y) = frame(frame(x, y) % 8, y);
    Func block;
    block(x, y) = select(mode == 0, costs(x / 2, y + mode % 2), mode == 1 || across(x, y)[1],
                         cast<std::int16_t>(floor(scaled(3 - min(x, 3), y))),
                         cast<std::int16_t>(cast<std::int8_t>(chosen(x, y))));
    return block;
}

TEST_P(WorkLists, EqualHalideInWindowsOfAnyShape) {
    Random random(4);
    // The third does not fit a GPU's shared memory. With no planes, x86 has each stage in registers.
    for (const auto [width, height, planes] : {std::array{8, 8, 3},
                                               {random.between(1, 20), random.between(1, 9), 5},
                                               {70, 19, 10},
                                               {8, 8, 0},
                                               {random.between(1, 20), random.between(1, 9), 0}}) {
        ImageParam frame(UInt(8), 2, "frame");
        ImageParam modes(UInt(8), 2, "modes");
        Func block = planes > 0 ? choices(frame, modes, planes) : shuffles(frame, modes);
        const Algorithm algorithm =
            over_work_list({.inputs = {{frame.parameter(), 1}, {modes.parameter(), 1}},
                            .outputs = {{"blocks", {block, {}, {}, 1}}}},
                           {width, height});
        const Executable executable = compiled(
            {algorithm}, {.placements = {{"across", Placement::fused}, {"costs", Placement::fused}}});

        const Pixels input = random.image(TW_U8, 130, 60, 1);
        const Pixels before = random.image(TW_I16, 5 * width, height, 1);
        Halide::Buffer<std::uint8_t> samples(input.width, input.height);
        samples.for_each_element(
            [&](int i, int j) { samples(i, j) = static_cast<std::uint8_t>(input(i, j)); });
        Halide::Buffer<std::uint8_t> mode(1, 1);
        Pixels expected = before;
        Items items;
        for (int n = 0; n < 5; ++n) {
            const std::vector<int> &item = items.emplace_back(
                std::vector{random.between(2, 40), random.between(2, 30), n, 0, n * width, 0});
            mode(0, 0) = n;
            samples.set_min(-item[0], -item[1]);
            frame.set(samples);
            modes.set(mode);
            const Halide::Buffer<std::int16_t> right = block.realize({width, height});
            right.for_each_element([&](int i, int j) { expected(item[4] + i, j) = right(i, j); });
        }
        const Pixels table = drawn(TW_U8, 5, 1, [](int i, int) { return i; });
        EXPECT_TRUE(same(run_items(executable, {input, table}, items, before, random, 3), expected))
            << width << "x" << height;
    }
}

TEST_P(WorkLists, ScanWithinAnItem) {
    const ImageParam frame(UInt(8), 2, "frame");
    const int along = GetParam() == TW_SPU ? 0 : 1;
    Func sums("sums");
    sums(x, y) = cast<std::uint8_t>(frame(x, y));
    const RDom r(1, 5);
    if (along == 0) {
        sums(r, y) += sums(r - 1, y);
    } else {
        sums(x, r) += sums(x, r - 1);
    }
    Func block;
    block(x, y) = sums(y, x);
    Random random(5);
    const Pixels input = random.image(TW_U8, 20, 20, 1);
    const Pixels result = run_items(
        compiled({over_work_list(
            {.inputs = {{frame.parameter(), 1}}, .outputs = {{"blocks", {block, {}, {}, 1}}}}, {6, 6})}),
        {input}, {{3, 9, 0, 0}}, Pixels(TW_U8, 6, 6, 1), random);
    EXPECT_TRUE(same(result, drawn(TW_U8, 6, 6, [&](int j, int i) {
                         double sum = 0;
                         for (int back = 0; back <= (along == 0 ? i : j); ++back) {
                             sum += input(3 + i - (back * (1 - along)), 9 + j - (back * along));
                         }
                         return std::fmod(sum, 256);
                     })));
}

TEST_P(WorkLists, NeedRegularStagesAndAWindowThatSuits) {
    const Algorithm edges = variants_of("canny(10, 20)", {TW_U8, 1})[0];
    EXPECT_THAT([&] { compiled({over_work_list(edges, {8, 8})}); },
                fails_with<UsageError>("over a work list", "irregular"));
    EXPECT_THAT([&] { over_work_list(edges, {8, 0}); }, fails_with<UsageError>("8x0", "2 or 3 sides"));
    EXPECT_THAT([&] { over_work_list(edges, {8, 8, 8}); }, fails_with<UsageError>("does not suit"));
}

INSTANTIATE_TEST_SUITE_P(On, WorkLists, testing::ValuesIn(targets_of_route()), name_of_target);

} // namespace
} // namespace tilewright::test
