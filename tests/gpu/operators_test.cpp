// The prebuilt operators on CUDA, against the processor's bytes and against reference/.
#include "gpu_test_edges.h"
#include "tests/gpu/device.h"
#include "tests/support/library.h"
#include "tests/support/route.h"
#include "tests/support/tolerance.h"
#include "tests/support/typed.h"

#include <numbers>

namespace tilewright::test {
namespace {

/// With both images on the device, in any layout and at any alignment.
Pixels run_on_device(const AnyOperator &op, const Pixels &pixels, Random &random) {
    const Stream stream;
    const auto arrangement = [&](const tw_view &shape) {
        // Rows of whole cache lines, as cudaMallocPitch gives.
        const int samples = shape.width * shape.channels;
        return random.chance(0.5) ? Arrangement{.row_padding = (128 - (samples % 128)) % 128}
                                  : Arrangement::any(random);
    };
    const auto shift = [&] { return random.pick({0, 0, 0, 4, random.between(1, 15)}); };
    const Buffer input(
        pixels, arrangement(tw_image(nullptr, pixels.type, pixels.width, pixels.height, pixels.channels)));
    const tw_view shape = shape_by_route(op, input.view, TW_CUDA);
    Buffer output(shape, arrangement(shape));
    const OnDevice from(stream, input.view, shift());
    const OnDevice to(stream, output.view, shift());
    run_by_route(op, from.view, to.view, stream.context());
    to.download();
    Pixels result = output.image();
    EXPECT_TRUE(output.surroundings_intact());
    return result;
}

template <typename Op>
class OnCuda : public testing::Test {};

TYPED_TEST_SUITE(OnCuda, EachOperator);

TYPED_TEST(OnCuda, EqualsTheProcessorAndTheReference) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    // PoCL takes seconds to compile each variant.
    const int variants = stand_in_counts() != nullptr ? 3 : 60;
    Random random(20 + static_cast<unsigned>(AnyOperator(TypeParam{}).index()));
    for (int i = 0; i < variants; ++i) {
        const Format format{random.pick({TW_U8, TW_U8, TW_U16, TW_F32}), random.pick({1, 1, 1, 2, 3, 4, 5})};
        const auto op = drawn_op<TypeParam>(random, format);
        for (int round = 0; round < 8; ++round) {
            SCOPED_TRACE(text_of(op).substr(0, 200));
            const Pixels input = drawn_input(random, op, format, round == 0);
            const Pixels result = round % 4 == 1
                                      ? run_in_library(op, input, {.target = TW_CUDA, .arrange = &random})
                                      : run_on_device(op, input, random);
            const double tolerance = tolerance_of(op, input.type, result.type);
            ASSERT_TRUE(same(result, reference::run(op, input), tolerance));
            ASSERT_TRUE(same(result, run_in_library(op, input), result.is_float() ? tolerance : 0));
        }
    }
}

TEST(CudaCanny, FollowsNoiseThatBarelyConnects) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    Random random(23);
    for (const int width : {63, 64, 65, 128, 1100}) {
        const Pixels noise = drawn(TW_U8, width, 300, [&](int, int) { return random.between(0, 255); });
        for (const double high : {900, 1100, 1300}) {
            const Canny op{.low = 0, .high = high};
            ASSERT_TRUE(same(run_on_device(op, noise, random), reference::run(op, noise))) << high;
        }
    }
}

TEST(CudaCanny, FollowsASpiralFromOneSeed) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    const Pixels spiral = drawn(TW_U8, 900, 900, [](int x, int y) {
        const double radius = std::hypot(x - 450, y - 450);
        const double turns = (radius / 12) + (std::atan2(y - 450, x - 450) / (2 * std::numbers::pi));
        return (turns - std::floor(turns) < 0.5 ? 1 : 0) * (radius < 10 ? 200 : 30);
    });
    const Canny op{.low = 50, .high = 400};
    const Pixels expected = reference::run(op, spiral);
    ASSERT_GT(std::ranges::count(expected.samples, 255), 50000);
    Random random(24);
    EXPECT_TRUE(same(run_on_device(op, spiral, random), expected));
}

TEST(CudaPipelines, GiveTheProcessorsBytesFromOneLibrary) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    Random random(25);
    for (const auto &[width, height] : {std::pair{1, 1}, {1, 37}, {37, 1}, {7, 5}, {1007, 377}}) {
        const Buffer input(random.image(TW_U8, width, height, 3));
        const auto on = [&, width = width, height = height](tw_target target) {
            Buffer output(tw_image(nullptr, TW_U8, width, height, 1), Arrangement::any(random));
            tw_context context{.target = target};
            EXPECT_EQ(gpu_test_edges(&context, &input.view, &output.view), TW_OK) << context.error;
            Pixels result = output.image();
            EXPECT_TRUE(output.surroundings_intact());
            return result;
        };
        EXPECT_TRUE(same(on(TW_CUDA), on(TW_CPU)));
    }
}

} // namespace
} // namespace tilewright::test
