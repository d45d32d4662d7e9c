// How calls use the caller's device: streams, batches, contexts and errors.
#include "tests/gpu/device.h"
#include "tests/support/library.h"
#include "tests/support/route.h"

#include <thread>

namespace tilewright::test {
namespace {

class Cuda : public testing::Test {
protected:
    void SetUp() override { TW_SKIP_UNLESS_RUNNABLE(TW_CUDA); }

    /// The rows of a tall image as a batch of `count`.
    static tw_view as_batch(tw_view view, int count) {
        view.height /= count;
        view.batch = count;
        view.batch_stride = view.row_stride * view.height;
        return view;
    }

    static Pixels part_of(const Pixels &tall, int number, int height) {
        return drawn(tall.type, tall.width, height,
                     [&](int x, int y) { return tall(x, (number * height) + y); });
    }

    Random random_{30};
    Pixels pixels_ = random_.image(TW_U8, 200, 120, 1);
    Canny canny_{.low = 50, .high = 150};
};

TEST_F(Cuda, TwoThreadsOnTwoStreamsGetTheirOwnResults) {
    const auto blur = [&](double sigma) {
        const Gaussian op{.sigma = sigma};
        const Pixels expected = run_in_library(op, pixels_);
        const Stream stream;
        const Buffer input(pixels_);
        const Buffer output(pixels_);
        const OnDevice from(stream, input.view);
        const OnDevice to(stream, output.view);
        for (int call = 1; call <= 1000 && !HasFailure(); ++call) {
            run_by_route(op, from.view, to.view, stream.context());
            if (call % 50 == 0) {
                to.download();
                EXPECT_TRUE(same(output.image(), expected)) << "sigma " << sigma;
            }
        }
    };
    const std::jthread other(blur, 1);
    blur(5);
}

TEST_F(Cuda, AnImageOnTheDeviceMayBeItsOwnOutput) {
    const Stream stream;
    const Buffer image(pixels_);
    const OnDevice both(stream, image.view);
    run_by_route(Gaussian{.size = 5}, both.view, both.view, stream.context());
    both.download();
    EXPECT_TRUE(same(image.image(), reference::run(Gaussian{.size = 5}, pixels_)));
}

TEST_F(Cuda, ABatchEqualsItsImages) {
    // The larger is more than a grid has layers.
    for (const auto &[count, height] : {std::pair{6, 20}, {70000, 1}}) {
        const Pixels tall = random_.image(TW_U8, height == 1 ? 3 : 90, count * height, 1);
        const Buffer input(tall);
        const Buffer output(tall);
        const Gaussian blur{.size = 5};
        const AnyOperator op = height == 1 ? AnyOperator(blur) : canny_;
        run_by_route(op, as_batch(input.view, count), as_batch(output.view, count), {.target = TW_CUDA});
        const Pixels result = output.image();
        for (const int number : {0, 1, count - 1}) {
            const Pixels part = part_of(tall, number, height);
            EXPECT_TRUE(same(part_of(result, number, height),
                             height == 1 ? reference::run(blur, part) : reference::run(canny_, part)));
        }
    }
}

TEST_F(Cuda, KernelsMayBeABatchAndOnTheDevice) {
    const Stream stream;
    const Pixels kernels = drawn(TW_F32, 3, 6, [](int x, int y) { return (x + y) / 32.0; });
    const Buffer host(kernels);
    const OnDevice device(stream, host.view);
    const Buffer input(pixels_);
    for (const tw_view &kernel : {host.view, device.view}) {
        const Buffer output(pixels_);
        run_by_route(Convolve{.kernel = as_batch(kernel, 2)}, as_batch(input.view, 2),
                     as_batch(output.view, 2), stream.context());
        for (const int number : {0, 1}) {
            const Convolve one{.kernel = random_.keep(part_of(kernels, number, 3))};
            EXPECT_TRUE(
                same(part_of(output.image(), number, 60), reference::run(one, part_of(pixels_, number, 60))));
        }
    }
}

TEST_F(Cuda, CallsOnDeviceImagesNeitherWaitNorCopyThem) {
    const stand_in::Counts *counts = stand_in_counts();
    if (counts == nullptr) {
        GTEST_SKIP() << "only the stand-in for the driver counts calls";
    }
    const Stream stream;
    const Buffer image(pixels_);
    const OnDevice from(stream, image.view);
    const OnDevice to(stream, image.view);
    const auto expect = [&](const AnyOperator &op, int batch, int launches, int tables) {
        const auto call = [&] {
            run_by_route(op, as_batch(from.view, batch), as_batch(to.view, batch), stream.context());
        };
        call();
        const stand_in::Counts before = *counts;
        call();
        EXPECT_THAT(
            (std::array{counts->launches - before.launches, counts->copies - before.copies,
                        counts->waits - before.waits, counts->modules - before.modules, counts->held}),
            testing::ElementsAre(launches, tables, 0, 0, 0));
    };
    for (const int batch : {1, 6}) {
        expect(Gaussian{.size = 5}, batch, 1, 0);
        expect(Gaussian{.sigma = 2}, batch, 1, 1);
        expect(Convolve{.kernel = random_.keep(drawn(TW_F32, 3, 3, [](int, int) { return 0.125; }))}, batch,
               1, 1);
        expect(canny_, batch, 5, 0);
    }
}

TEST_F(Cuda, AGraphCannotCaptureATableFromTheHost) {
    const Stream stream;
    const Buffer image(pixels_);
    const OnDevice from(stream, image.view);
    const OnDevice to(stream, image.view);
    stream.capture([&] {
        EXPECT_THAT([&] { run_by_route(Gaussian{.sigma = 2}, from.view, to.view, stream.context()); },
                    fails_with<Error>("graph cannot replay"));
    });
}

TEST_F(Cuda, ACallLeavesTheThreadsContextAsItWas) {
    std::jthread([&] {
        EXPECT_TRUE(same(run_in_library(Gaussian{.size = 5}, pixels_, {.target = TW_CUDA}),
                         reference::run(Gaussian{.size = 5}, pixels_)));
        EXPECT_FALSE(has_current_context());
    }).join();
}

TEST_F(Cuda, ErrorsNameTheCauseAndWriteNothing) {
    const Buffer input(pixels_);
    const Buffer output(pixels_);
    const auto expect = [&](const AnyOperator &op, const tw_view &from, const tw_context &context,
                            const auto &...words) {
        EXPECT_THAT([&] { run_by_route(op, from, output.view, context); }, fails_with<Error>(words...));
    };
    const Gaussian blur{.size = 5};
    tw_view mislabelled = input.view;
    mislabelled.memory = TW_DEVICE;
    expect(blur, input.view, {.target = TW_CUDA, .device = 99}, "no CUDA device 99");
    expect(blur, mislabelled, {.target = TW_CUDA}, "input is TW_DEVICE", "say TW_HOST");
    expect(blur, mislabelled, {}, "device memory", "TW_CUDA");
    expect(Convolve{.kernel = random_.keep(drawn(TW_F32, 3, 3, [](int, int) { return NAN; }))}, input.view,
           {.target = TW_CUDA}, "must be finite");
    EXPECT_TRUE(same(output.image(), pixels_));
}

} // namespace
} // namespace tilewright::test
