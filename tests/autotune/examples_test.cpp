// The example generators on each target, against Halide's own unscheduled code.
#include "compiler/generator.h"
#include "compiler/program.h"
#include "tests/support/pipelines.h"

namespace tilewright::test {
namespace {

using namespace Halide;

struct Example {
    std::string name;
    int channels, output_channels;
    std::map<std::string, std::string> parameters; ///< Shallower pyramids compile sooner.
    double tolerance;

    friend std::ostream &operator<<(std::ostream &stream, const Example &example) {
        return stream << example.name;
    }
};

Halide::Buffer<> planar(Type type, int dimensions, const Pixels &pixels) {
    std::vector sides{pixels.width, pixels.height, pixels.channels};
    sides.resize(dimensions);
    return Halide::Buffer<>(type, sides);
}

tw_view view_of(const Halide::Buffer<> &buffer, const Pixels &shape) {
    tw_view view = tw_image(buffer.data(), shape.type, shape.width, shape.height, shape.channels);
    view.pixel_stride = tw_type_size(shape.type);
    view.channel_stride = view.pixel_stride * shape.width * shape.height;
    return view;
}

class Examples : public testing::TestWithParam<Example> {
protected:
    static void check(tw_target target, const Schedule &schedule = {}, double looseness = 1) {
        const Algorithm algorithm = algorithm_of(GetParam().name, GetParam().parameters);
        Random random(40);
        std::vector<Pixels> inputs;
        for (auto [buffer, channels] : algorithm.inputs) {
            Pixels &pixels = inputs.emplace_back(
                random.image(sample_type(buffer.type()).value_or(TW_U8), 95, 63, GetParam().channels));
            std::ranges::for_each(pixels.samples, [&](double &sample) {
                sample = pixels.is_float() ? static_cast<float>((sample + 64) / 320) : sample;
            });
            buffer.set_buffer(planar(buffer.type(), buffer.dimensions(), pixels));
            pixels.copy_to(view_of(buffer.buffer(), pixels));
        }
        std::vector<double> scalars;
        for (const Algorithm::Scalar &scalar : algorithm.scalars) {
            scalars.push_back(fixed_or(scalar.value.estimate(), 0));
            Parameter value = scalar.value;
            value.type().is_float() ? value.set_scalar(static_cast<float>(scalars.back()))
                                    : value.set_scalar(static_cast<int>(scalars.back()));
        }
        Func result = algorithm.outputs[0].image.func;
        const Pixels shape(sample_type(result.type()).value_or(TW_U8), 95, 63, GetParam().output_channels);
        std::vector<test::Buffer> buffers(inputs.begin(), inputs.end());
        buffers.emplace_back(shape);
        std::vector<tw_view> views;
        std::ranges::transform(buffers, std::back_inserter(views), &test::Buffer::view);
        Executable(compile_executable({algorithm}, target, schedule), target).run(views, scalars);

        for (auto &[name, function] : Internal::find_transitive_calls(result.function())) {
            Func(function).compute_root();
        }
        Halide::Buffer<> expected = planar(result.type(), result.dimensions(), shape);
        result.realize(expected, get_host_target().with_feature(Target::StrictFloat));
        EXPECT_TRUE(
            same(buffers.back().image(), Pixels(view_of(expected, shape)), GetParam().tolerance * looseness));
    }
};

TEST_P(Examples, EqualHalideOnTheProcessor) {
    check(TW_CPU);
}

TEST_P(Examples, EqualHalideOnCuda) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    check(TW_CUDA);
}

TEST_P(Examples, EqualHalideOnSpes) {
    // SPEs truncate floats. That may move an index into this one's table, whose steps are some 40 levels
    // high. The table does not fit the local store, so it is computed where it is read.
    if (GetParam().name == "local_laplacian") {
        check(TW_SPU, {.placements = {{"boost", Placement::inlined}}}, 80);
    } else {
        check(TW_SPU, {}, 4);
    }
}

INSTANTIATE_TEST_SUITE_P(
    Generators, Examples,
    testing::Values(Example{"unsharp", 3, 3, {}, 1e-5}, Example{"bilateral_grid", 1, 1, {}, 1e-4},
                    Example{"local_laplacian", 3, 3, {{"levels", "2"}}, 1},
                    Example{"interpolate", 4, 3, {{"levels", "3"}}, 1e-5}, Example{"camera", 1, 3, {}, 1},
                    Example{"multigrid", 1, 1, {{"levels", "2"}, {"sweeps", "2"}}, 1e-4}),
    testing::PrintToStringParamName());

} // namespace
} // namespace tilewright::test
