// The scheduler on Funcs that are none of our operators, against Halide's own serial, scalar code.
#include "tests/support/pipelines.h"
#include "tests/support/schedules.h"

namespace tilewright::test {
namespace {

using namespace Halide;
using namespace vars;

struct Case {
    const char *name;
    /// From an image with a border to a Func of three dimensions.
    Func (*define)(const Func &in, const Expr &width, const Expr &height);

    friend std::ostream &operator<<(std::ostream &stream, const Case &test) { return stream << test.name; }
};

Func pure(const Expr &value) {
    Func f;
    f(x, y, c) = value;
    return f;
}

Func pyramid(const Func &in, const Expr & /*width*/, const Expr & /*height*/) {
    std::vector levels{pure(cast<int>(in(x, y, c)))};
    for (int i = 0; i < 3; ++i) {
        const Func &fine = levels.back();
        const Func rows = pure(fine((2 * x) - 1, y, c) + (2 * fine(2 * x, y, c)) + fine((2 * x) + 1, y, c));
        levels.push_back(pure((rows(x, 2 * y, c) + rows(x, (2 * y) + 1, c)) / 8));
    }
    Func sum = levels.back();
    for (int i = 2; i >= 0; --i) {
        sum = pure(levels[i](x, y, c) + sum(x / 2, y / 2, c) - sum((x + 1) / 2, (y + 1) / 2, c));
    }
    return sum;
}

Func summed_area(const Func &in, const Expr &width, const Expr &height) {
    Func sum = pure(cast<int>(in(x, y, c)));
    const RDom across(1, width - 1);
    const RDom down(1, height - 1);
    sum(across, y, c) += sum(across - 1, y, c);
    sum(x, down, c) += sum(x, down - 1, c);
    return pure(sum(x, y, c) - sum(max(x - 3, 0), max(y - 3, 0), c));
}

Func recursive_rows(const Func &in, const Expr &width, const Expr & /*height*/) {
    Func smooth = pure(cast<int>(in(x, y - 1, c)) + in(x, y + 1, c));
    const RDom r(1, width - 1);
    smooth(r, y, c) = (smooth(r, y, c) + smooth(r - 1, y, c)) / 2;
    smooth(width - 1 - r, y, c) = (smooth(width - 1 - r, y, c) + smooth(width - r, y, c)) / 2;
    return pure(smooth(x, y - 1, c) - smooth(x, y + 2, c));
}

Func equalised(const Func &in, const Expr &width, const Expr &height) {
    const RDom pixel(0, width, 0, height);
    Func histogram;
    histogram(x) = 0;
    histogram(in(pixel.x, pixel.y, 0)) += 1;
    const RDom level(1, 255);
    Func below;
    below(x) = histogram(x);
    below(level) += below(level - 1);
    Func total;
    total() = below(255);
    return pure(below(in(x, y, c)) * 255 / total());
}

Func grid(const Func &in, const Expr & /*width*/, const Expr & /*height*/) {
    const Var z;
    const RDom r(0, 4, 0, 4);
    Func cells;
    cells(x, y, z, c) = 0;
    cells(x, y, in((4 * x) + r.x, (4 * y) + r.y, c) / 32, c) += 1;
    Func blurred;
    blurred(x, y, z, c) = cells(x - 1, y, z, c) + cells(x, y + 1, z, c) + cells(x, y, z + 1, c);
    return pure(blurred(x / 4, y / 4, in(x, y, c) / 32, c));
}

Func darkest_in_disc(const Func &in, const Expr & /*width*/, const Expr & /*height*/) {
    RDom r(-2, 5, -2, 5);
    r.where((r.x * r.x) + (r.y * r.y) <= 4);
    const Tuple best = argmin(r, in(x + r.x, y + r.y, c));
    return pure((best[0] * 1000) + (best[1] * 300) + best[2]);
}

Func warped(const Func &in, const Expr &width, const Expr &height) {
    const Func soft = pure(cast<int>(in(x - 1, y, c)) + in(x + 1, y, c));
    const Func moved = pure(soft(x + (in(x, y, 0) % 5), y - (in(x, y, 0) % 3), c));
    return pure(moved(width - 1 - x, height - 1 - y, c) + moved(y, x, c));
}

Func mosaic(const Func &in, const Expr & /*width*/, const Expr & /*height*/) {
    Halide::Buffer<std::int16_t> curve(256);
    curve.for_each_element([&](int i) { curve(i) = static_cast<std::int16_t>(i * i / 3); });
    const Func mask = pure(in(x, y, c) > in(x + 1, y, c));
    const Func mixed =
        pure(select(x % 2 == y % 2, in(x, y, 0), x % 3 == 0, in(x - 1, y, c), in(x, y + 1, 2 - c)));
    return pure(cast<int>(select(mask(x, y - 1, c) || mask(x, y + 1, c), curve(mixed(x, y, c)), -1)));
}

Func halide_borders(const Func &in, const Expr &width, const Expr &height) {
    const Func edged =
        BoundaryConditions::constant_exterior(pure(in(x, y, c) / 3), 9, {{0, width}, {0, height}});
    const Func mirrored = BoundaryConditions::mirror_image(
        pure(edged(x - 2, y + 1, c) + edged(x + 1, y - 1, c)), {{0, width}, {0, height}});
    const RDom r(-3, 7);
    return pure(sum(cast<int>(mirrored(x + r, y + r, c)) * r));
}

class Scheduler : public testing::TestWithParam<Case> {
protected:
    Scheduler() {
        input_.dim(2).set_bounds(0, 3);
        const Expr width = input_.dim(0).extent();
        const Expr height = input_.dim(1).extent();
        output_ = GetParam().define(BoundaryConditions::repeat_edge(input_, {{0, width}, {0, height}}), width,
                                    height);
        // Our scheduler reads no schedule. This one only keeps Halide's code small.
        for (auto &[name, function] : Internal::find_transitive_calls(output_.function())) {
            Func(function).compute_root();
        }
        algorithm_ = {.inputs = {{input_.parameter(), 3}},
                      .scalars = {},
                      .outputs = {{"output", {output_, width, height, 3}}}};
    }

    void check(const Schedule &schedule, tw_target target) {
        const Executable executable(compile_executable({algorithm_}, target, schedule), target);
        // Scans and transposes need a whole plane in the local store of an SPE.
        for (const auto &[width, height] : {std::pair{1, 1},
                                            {2, 9},
                                            {random_.side(90), random_.side(90)},
                                            target != TW_SPU ? std::pair{263, 131} : std::pair{83, 61}}) {
            const Pixels input = random_.image(TW_U8, width, height, 3);
            const How how{.threads = random_.between(1, 4), .arrange = &random_};
            ASSERT_TRUE(same(run_all(executable, {input}, 1, {}, how)[0], by_halide(input)));
        }
    }

    Pixels by_halide(const Pixels &input) {
        Halide::Buffer<std::uint8_t> samples(input.width, input.height, 3);
        input.each(
            [&](int i, int j, int k) { samples(i, j, k) = static_cast<std::uint8_t>(input(i, j, k)); });
        input_.set(samples);
        const Halide::Buffer<int> result = output_.realize({input.width, input.height, 3});
        Pixels pixels(TW_I32, input.width, input.height, 3);
        pixels.each([&](int i, int j, int k) { pixels(i, j, k) = result(i, j, k); });
        return pixels;
    }

    Random random_{8};
    ImageParam input_{UInt(8), 3, "input"};
    Func output_;
    Algorithm algorithm_;
};

TEST_P(Scheduler, EqualsHalideByDefault) {
    for (const tw_target target : instruction_sets()) {
        check({}, target);
    }
}

TEST_P(Scheduler, EqualsHalideUnderAnyKnobs) {
    for (int i = 0; i < 3; ++i) {
        check(random_schedule(random_, algorithm_), random_.pick(instruction_sets()));
    }
}

TEST_P(Scheduler, EqualsHalideOnCuda) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    check({}, TW_CUDA);
    check(random_gpu_schedule(random_, algorithm_), TW_CUDA);
}

INSTANTIATE_TEST_SUITE_P(Funcs, Scheduler,
                         testing::Values(Case{"Pyramid", pyramid}, Case{"SummedArea", summed_area},
                                         Case{"RecursiveRows", recursive_rows}, Case{"Equalised", equalised},
                                         Case{"Grid", grid}, Case{"DarkestInDisc", darkest_in_disc},
                                         Case{"Warped", warped}, Case{"Mosaic", mosaic},
                                         Case{"HalideBorders", halide_borders}),
                         testing::PrintToStringParamName());

TEST(Stages, OfHalidesOwnHelpersHaveTheSameNamesEveryTime) {
    const auto names = [] {
        const ImageParam input(UInt(8), 3, "input");
        const Func result = halide_borders(BoundaryConditions::repeat_edge(input), 9, 9);
        std::vector<std::string> all;
        for (const Stage &stage :
             read_graph(
                 {.inputs = {{input.parameter(), 0}}, .scalars = {}, .outputs = {{"output", {result}}}})
                 .stages) {
            all.push_back(stage.name);
        }
        return all;
    };
    EXPECT_THAT(names(), testing::AllOf(testing::Contains("lambda"), names()));
}

TEST(Regions, AskForAClampOnAnUnboundedCoordinate) {
    const ImageParam input(Int(32), 2, "input");
    const Algorithm algorithm{.inputs = {{input.parameter(), 1}},
                              .scalars = {},
                              .outputs = {{"output", {pure(input(input(x, y), y)), {}, {}, 1}}}};
    EXPECT_THAT([&] { compile_executable({algorithm}, TW_CPU, {}); },
                fails_with<UsageError>("no bounds", "clamp"));
}

TEST_P(Scheduler, EqualsHalideOnSpes) {
    check({}, TW_SPU);
    check(random_spu_schedule(random_, algorithm_, 8), TW_SPU);
}

TEST(Kernels, KeepTheSignOfFloatsThatNarrowOnCuda) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    const ImageParam input(Float(32), 2, "input");
    const Expr sum =
        cast<std::int16_t>(cast<int>(input(x, y))) + cast<std::int16_t>(cast<double>(input(x, y)) * 3);
    const Algorithm algorithm{
        .inputs = {{input.parameter(), 1}}, .scalars = {}, .outputs = {{"output", {pure(sum), 40, 3, 1}}}};
    const Executable executable(compile_executable({algorithm}, TW_CUDA, {}), TW_CUDA);
    const Pixels ramp = drawn(TW_F32, 40, 3, [](int i, int) { return i - 20; });
    EXPECT_TRUE(same(run_all(executable, {ramp}, 1)[0],
                     drawn(TW_I16, 40, 3, [](int i, int) { return 4 * (i - 20); })));
}

TEST(Kernels, RefuseWhatAGpuCannotCall) {
    const ImageParam input(Int(32), 2, "input");
    const auto compile = [&](const Expr &value) {
        compile_executable({{.inputs = {{input.parameter(), 1}},
                             .scalars = {},
                             .outputs = {{"output", {pure(value), {}, {}, 1}}}}},
                           TW_CUDA, {});
    };
    EXPECT_THAT(
        [&] { compile(Internal::Call::make(Int(32), "toupper", {input(x, y)}, Internal::Call::PureExtern)); },
        fails_with<UsageError>("calls toupper", "target cpu"));
    EXPECT_THAT([&] { compile(require(input(x, y) > 0, input(x, y))); }, fails_with<UsageError>("`require`"));
}

} // namespace
} // namespace tilewright::test
