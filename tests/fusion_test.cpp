// Fusing, tiling, threads and knobs change no pixel.
#include "compiler/program.h"
#include "compiler/text/variants.h"
#include "tests/support/draws.h"
#include "tests/support/pipelines.h"
#include "tests/support/route.h"
#include "tests/support/schedules.h"

namespace tilewright::test {
namespace {

/// Operators that each take what the one before gives.
std::vector<std::string> random_chain(Random &random, tw_type type, bool stencils_only) {
    std::vector<std::string> stages;
    for (int i = random.between(2, 4); i > 0; --i) {
        std::vector<std::string> options;
        const auto add = [&](const auto &op) {
            // A threshold leaves little for later stages to get wrong, and a template needs an image that it
            // fits.
            const std::string_view name = op.info.name;
            if (name != "threshold" && name != "match_template" && !(stencils_only && name == "canny")) {
                options.push_back(text_of(op));
            }
        };
        std::apply([&]<typename... Op>(Op...) { (add(drawn_op<Op>(random, {type, 1})), ...); },
                   AllOperators{});
        // The Fourier transform of a large kernel rounds floats differently in each tile.
        std::erase_if(options, [&](const std::string &text) { return type == TW_F32 && text.size() > 1000; });
        stages.push_back(random.pick(options));
        stages.emplace_back(type_name(type));
    }
    return stages;
}

Pixels crop(const Pixels &image, const tw_view &rectangle) {
    Pixels part(image.type, rectangle.width, rectangle.height, image.channels);
    part.each([&](int x, int y, int c) { part(x, y, c) = image(rectangle.x + x, rectangle.y + y, c); });
    return part;
}

tw_view random_rectangle(Random &random, const Pixels &image) {
    tw_view view =
        tw_image(nullptr, image.type, random.side(image.width), random.side(image.height), image.channels);
    view.x = random.pick({0, image.width - view.width, random.between(0, image.width - view.width)});
    view.y = random.pick({0, image.height - view.height, random.between(0, image.height - view.height)});
    return view;
}

/// Computes a random rectangle of each output from just the window that the pipeline asks for.
void check_tile(Random &random, const Executable &executable, const Pixels &input,
                const std::vector<Pixels> &whole) {
    std::vector<tw_view> views{tw_image(nullptr, input.type, input.width, input.height, input.channels)};
    for (const Pixels &output : whole) {
        views.push_back(random_rectangle(random, output));
    }
    executable.window(views);
    std::vector<Buffer> buffers;
    for (tw_view &view : views) {
        view = buffers.emplace_back(view, Arrangement::any(random)).view;
    }
    crop(input, views[0]).copy_to(views[0]);
    executable.run(views);
    for (std::size_t i = 0; i < whole.size(); ++i) {
        ASSERT_TRUE(same(buffers[i + 1].image(), crop(whole[i], views[i + 1])))
            << "at " << views[i + 1].x << ", " << views[i + 1].y;
        ASSERT_TRUE(buffers[i + 1].surroundings_intact());
    }
}

class Fusion : public testing::TestWithParam<unsigned> {
protected:
    Random random_{GetParam()};
    tw_type type_ = random_.pick({TW_U8, TW_U8, TW_U16, TW_F32});
    int channels_ = random_.pick({1, 1, 3, 4, 6});

    Pixels random_input() { return random_.image(type_, random_.side(400), random_.side(150), channels_); }
    How how() {
        return {.target = random_.pick(instruction_sets()),
                .threads = random_.between(1, 5),
                .arrange = &random_};
    }
};

TEST_P(Fusion, EqualsTheStagesOneByOne) {
    const std::vector<std::string> stages = random_chain(random_, type_, false);
    const std::string text = fmt::to_string(fmt::join(stages, " | "));
    How fused = how();
    for (int i = 0; i < 6; ++i) {
        const Pixels input = random_input();
        Pixels expected = input;
        for (const std::string &stage : stages) {
            expected = run(stage, expected);
        }
        ASSERT_TRUE(same(run(text, input, fused), expected)) << text;
    }
}

TEST_P(Fusion, AnyTileEqualsTheWholeImage) {
    const std::string text =
        fmt::to_string(fmt::join(random_chain(random_, type_, GetParam() % 4 != 0), " | "));
    SCOPED_TRACE(text);
    Pipeline pipeline({.text = text});
    for (int i = 0; i < 5; ++i) {
        const Pixels input = random_input();
        const Executable &executable = pipeline.executable(ports_for(input), TW_CPU);
        const std::vector<Pixels> whole = run_all(executable, {input}, 1);
        for (int tile = 0; tile < 8 && !HasFailure(); ++tile) {
            check_tile(random_, executable, input, whole);
        }
    }
}

TEST_P(Fusion, AnyKnobsGiveTheSamePixels) {
    const std::string text = fmt::to_string(fmt::join(random_chain(random_, type_, false), " | "));
    const auto variants = text::variants_for(text::parse({.text = text}), ports_for(random_input()));
    const How scheduled = how();
    const Executable executable(
        compile_executable(variants, scheduled.target, random_schedule(random_, variants[0])));
    for (const auto &[width, height] : {std::pair{1, 1}, {1, 37}, {37, 1}, {7, 5}, {1007, 77}}) {
        const Pixels input = random_.image(type_, width, height, channels_);
        ASSERT_TRUE(same(run_all(executable, {input}, 1, {}, scheduled)[0], run(text, input))) << text;
    }
}

using CudaFusion = Fusion;

TEST_P(CudaFusion, AnyKnobsAndTilesGiveTheProcessorsPixels) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    const std::string text = fmt::to_string(fmt::join(random_chain(random_, type_, false), " | "));
    SCOPED_TRACE(text);
    const auto variants = text::variants_for(text::parse({.text = text}), ports_for(random_input()));
    const Schedule schedule = GetParam() % 2 == 0 ? Schedule{} : random_gpu_schedule(random_, variants[0]);
    const Executable executable(compile_executable(variants, TW_CUDA, schedule), TW_CUDA);
    for (const auto &[width, height] : {std::pair{1, 1}, {1, 37}, {37, 1}, {7, 5}, {1007, 377}}) {
        const Pixels input = random_.image(type_, width, height, channels_);
        const std::vector<Pixels> whole = run_all(executable, {input}, 1, {}, {.arrange = &random_});
        // Floats too are the same, unless the processor takes a Fourier transform.
        ASSERT_TRUE(same(whole[0], run(text, input)));
        check_tile(random_, executable, input, whole);
    }
}

INSTANTIATE_TEST_SUITE_P(Seed, CudaFusion, testing::Range(0U, 6U));

using SpuFusion = Fusion;

TEST_P(SpuFusion, AnySkeletonAndTilesGiveTheProcessorsPixels) {
    const std::string text = fmt::to_string(fmt::join(random_chain(random_, type_, false), " | "));
    SCOPED_TRACE(text);
    const auto variants = text::variants_for(text::parse({.text = text}), ports_for(random_input()));
    const Schedule schedule = random_spu_schedule(random_, variants[0], 6);
    SCOPED_TRACE(to_text(schedule.spu.skeleton));
    const Executable fused(compile_executable(variants, TW_SPU, {}), TW_SPU);
    const Executable placed(compile_executable(variants, TW_SPU, schedule), TW_SPU);
    // Floats truncate on SPEs, and Harris is in floats for any input.
    const bool is_exact = type_ != TW_F32 && text.find("harris") == std::string::npos;
    for (const auto &[width, height, spes] :
         {std::tuple{1, 1, 8}, {1, 37, 7}, {37, 1, 6}, {7, 5, 8}, {151, 67, 7}}) {
        const Pixels input = random_.image(type_, width, height, channels_);
        tw_spu_machine machine{.spes = 1};
        const How on_spes{.arrange = &random_, .machine = &machine};
        const std::vector<Pixels> whole = run_all(fused, {input}, 1, {}, on_spes);
        ASSERT_TRUE(!is_exact || same(whole[0], run(text, input)));
        machine.spes = spes;
        ASSERT_TRUE(same(run_all(placed, {input}, 1, {}, on_spes)[0], whole[0]));
        check_tile(random_, fused, input, whole);
    }
}

INSTANTIATE_TEST_SUITE_P(Seed, SpuFusion, testing::Range(0U, is_sanitized ? 2U : 12U));
INSTANTIATE_TEST_SUITE_P(Seed, Fusion, testing::Range(0U, 20U));

TEST(Windows, AreNoLargerThanTheStencilsReach) {
    Pipeline pipeline({.text = "gaussian(size=5) | sobel(dx=1, border=wrap)"});
    std::vector views{tw_image(nullptr, TW_U8, 1000, 800, 1), tw_image(nullptr, TW_I16, 100, 50, 1)};
    views[1].x = 200;
    views[1].y = 300;
    pipeline.executable({{{main_input, {TW_U8, 1}}}, {}}, TW_CPU).window(views);
    const tw_view &window = views[0];
    EXPECT_THAT((std::array{window.x, window.y, window.width, window.height, window.image_width,
                            window.image_height}),
                testing::ElementsAre(197, 297, 106, 56, 1000, 800));
}

TEST(Windows, ServeTemplateMatchingByEitherMethod) {
    Random random(6);
    const Pixels input = random.image(TW_U8, 230, 140, 1);
    for (const int side : {5, 20}) {
        Pipeline pipeline({.text = fmt::format("box | match_template({})",
                                               literal_of(random.image(TW_U8, side, side, 1)))});
        const Executable &executable = pipeline.executable(ports_for(input), TW_CPU);
        const std::vector<Pixels> whole = run_all(executable, {input}, 1);
        for (int tile = 0; tile < 20 && !HasFailure(); ++tile) {
            check_tile(random, executable, input, whole);
        }
    }
}

using SeveralOutputs = testing::TestWithParam<tw_target>;

TEST_P(SeveralOutputs, ShareOneGroupAndTakeAnyRectangles) {
    TW_SKIP_UNLESS_RUNNABLE(GetParam());
    Random random(6);
    const Pixels input = random.image(TW_U8, 230, 140, 3);
    Pipeline pipeline(
        {.text = "soft = gaussian(size=5)\nslope = soft | gray | sobel(dx=1)\nsoft | gaussian(size=3)"});
    Ports ports = ports_for(input);
    ports.outputs = {"soft", "slope"};
    const Executable &executable = pipeline.executable(ports, GetParam());
    const std::vector<Pixels> whole = run_all(executable, {input}, 3);
    EXPECT_TRUE(same(whole[1], run("gaussian(size=5)", input)));
    EXPECT_TRUE(same(whole[2], run("gray | sobel(dx=1)", whole[1])));
    EXPECT_TRUE(same(whole[0], run("gaussian(size=3)", whole[1])));
    EXPECT_THAT(pipeline.explain(ports, GetParam(), 64, 64),
                testing::Not(testing::HasSubstr("2. fused group")));
    for (int tile = 0; tile < 40 && !HasFailure(); ++tile) {
        check_tile(random, executable, input, whole);
    }
}

using Plans = testing::TestWithParam<tw_target>;

TEST_P(Plans, KeepMissingDataOutOfEveryOrder) {
    TW_SKIP_UNLESS_RUNNABLE(GetParam());
    const Pixels missing = drawn(TW_F32, 70, 9, [](int, int) { return NAN; });
    const char *text = "select(input <= 1, 1, select(input >= 1, 2, select(input != input, 3, 4)))";
    EXPECT_THAT(run(text, missing, {.target = GetParam()}).samples, testing::Each(3));
}

TEST_P(Plans, RoundEveryFloat) {
    TW_SKIP_UNLESS_RUNNABLE(GetParam());
    const std::array given{NAN, -INFINITY, 1e20F, -3e9F, 8388607.5F, 2.5F, -0.4F};
    const auto row = [&](auto function) {
        return drawn(TW_F32, 70, 2, [&](int x, int) { return function(given[x % given.size()]); });
    };
    EXPECT_TRUE(same(run("round", row(std::identity()), {.target = GetParam()}),
                     row([](float value) { return std::nearbyint(value); })));
}

TEST_P(Plans, MayHaveAnIrregularStageInTheMiddle) {
    TW_SKIP_UNLESS_RUNNABLE(GetParam());
    const Pixels input = Random(7).image(TW_U8, 150, 90, 1);
    const Pixels edges = reference::run(Canny{.low = 50, .high = 150}, input);
    EXPECT_TRUE(same(run("canny(50, 150) | sobel(dx=1)", input, {.target = GetParam()}),
                     reference::run(Sobel{.dx = 1}, edges)));
}

INSTANTIATE_TEST_SUITE_P(On, SeveralOutputs, testing::Values(TW_CPU, TW_CUDA, TW_SPU), name_of_target);
INSTANTIATE_TEST_SUITE_P(On, Plans, testing::ValuesIn(targets_of_route()), name_of_target);

TEST(Stages, HaveTheSameNamesEveryTime) {
    const Pipeline pipeline({.text = "gaussian(size=5) | gaussian(size=3) | canny(50, 150)"});
    const Ports ports{{{main_input, {TW_U8, 1}}}, {}};
    const std::string first = pipeline.explain(ports, TW_AVX2, 640, 480);
    EXPECT_THAT(first, testing::ContainsRegex("gaussian_rows[ ,](.|\n)*gaussian_rows#2"));
    EXPECT_EQ(pipeline.explain(ports, TW_AVX2, 640, 480), first);
}

} // namespace
} // namespace tilewright::test
