// CUDA through the command line, a C program, a generator and OpenCV's GpuMat.
#include "pictures/picture.h"
#include "tests/gpu/device.h"
#include "tests/support/shell.h"

#include <cartoon.h>
#include <tilewright/opencv.hpp>

namespace tilewright::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using FrontEnds = InFolder;

TEST_F(FrontEnds, RunGivesTheSameFileOnCuda) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    succeed("for target in cpu cuda; do\n"
            "  tilewright run 'u8(sqrt(input * $gain)) | pyr_down' coffee.png -o $target.png --set gain=200 "
            "--target $target\n"
            "done; cmp cpu.png cuda.png");
    expect_failure("tilewright run gray coffee.png -o none.png --target cuda --device 77", 2,
                   {"no CUDA device 77"});
}

TEST_F(FrontEnds, WithNoGpuRunIsAnErrorAndWritesNothing) {
    expect_failure("CUDA_VISIBLE_DEVICES= tilewright run gray coffee.png -o gray.png --target cuda", 1,
                   {"CUDA driver", "target cpu"});
    EXPECT_FALSE(std::filesystem::exists(folder / "gray.png"));
}

TEST_F(FrontEnds, WithNoGpuALibraryStillServesTheProcessor) {
    write("main.c", R"(
#include "both.h"
#include "alone.h"
#include <stdio.h>
int main(void) {
    unsigned char samples[] = {0, 90, 0}, means[3] = {0};
    const tw_view input = tw_image(samples, TW_U8, 3, 1, 1), output = tw_image(means, TW_U8, 3, 1, 1);
    tw_context context = {0};
    if (alone(&context, &input, &output) != TW_UNSUPPORTED) return 1;
    puts(context.error);
    context.target = TW_CUDA;
    if (both(&context, &input, &output) != TW_UNSUPPORTED || means[1] != 0) return 2;
    puts(context.error);
    return both(NULL, &input, &output) != TW_OK || means[1] != 30;
})");
    EXPECT_THAT(
        succeed(
            "tilewright compile 'box(3)' --name both --type u8 --channels 1 --target x86,CUDA -o .\n"
            "tilewright compile 'box(3)' --name alone --type u8 --channels 1 --target cuda -o .\n"
            "cc -Wall -Werror main.c libboth.a libalone.a -lpthread -lm -ldl; CUDA_VISIBLE_DEVICES= ./a.out"),
        AllOf(HasSubstr("no code for cpu; use the target cuda"), HasSubstr("CUDA driver")));
}

TEST_F(FrontEnds, ExplainShowsKernelsAndSharedMemory) {
    EXPECT_THAT(succeed("tilewright explain 'gaussian(sigma=$s) | canny(50, 150)' --target cuda"),
                AllOf(HasSubstr("irregular stage taps, on the host"),
                      HasSubstr("canny_hysteresis, on the device"), HasSubstr("blocks of 128 threads"),
                      HasSubstr("of shared memory for each block")));
}

TEST_F(FrontEnds, AGeneratorGivesTheSameBytesOnCuda) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    const Picture photo = read_picture(example("coffee.png"));
    const auto on = [&](tw_target target) {
        const Buffer output(photo.view);
        tw_context context{.target = target};
        EXPECT_EQ(cartoon(&context, &photo.view, 90, &output.view), TW_OK) << context.error;
        return output.image();
    };
    EXPECT_TRUE(same(on(TW_CUDA), on(TW_CPU)));
}

TEST_F(FrontEnds, AGpuMatStaysOnCuda) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    const Stream stream;
    const Pixels pixels = Random(1).image(TW_U8, 100, 40, 1);
    const Buffer input(pixels, {.row_padding = 28});
    const Buffer output(pixels, {.row_padding = 28});
    const OnDevice from(stream, input.view);
    const OnDevice to(stream, output.view);
    cv::cuda::GpuMat result(40, 100, CV_8UC1, to.view.data, 128);
    run(Gaussian{.size = 5}, cv::cuda::GpuMat(40, 100, CV_8UC1, from.view.data, 128), result,
        {.stream = stream.context().stream});
    to.download();
    EXPECT_TRUE(same(output.image(), reference::run(Gaussian{.size = 5}, pixels)));
}

} // namespace
} // namespace tilewright::test
