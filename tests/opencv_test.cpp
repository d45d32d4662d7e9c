// Our pixels against OpenCV's.
#include "reference/opencv.h"
#include "tests/support/library.h"
#include "tests/support/pipelines.h"
#include "tests/support/shell.h"
#include "tests/support/tolerance.h"
#include "tests/support/typed.h"

#include <opencv2/imgcodecs.hpp>

namespace tilewright::test {
namespace {

cv::Mat mat_of(const Pixels &pixels) {
    cv::Mat mat(pixels.height, pixels.width, CV_MAKETYPE(opencv_depths[pixels.type], pixels.channels));
    pixels.copy_to(view_of(mat));
    return mat;
}

template <typename Op>
class OpenCV : public testing::Test {};

TYPED_TEST_SUITE(OpenCV, EachOperator);

/// Whether OpenCV takes this, and is right. docs/from-opencv.md has the cases where it is not.
template <Operator Op>
bool opencv_serves(const Op &op, Format format) {
    if constexpr (std::is_same_v<Op, Canny>) {
        return format.type == TW_U8;
    } else if constexpr (std::is_same_v<Op, Median>) {
        return format.type == TW_U8 || (format.type == TW_U16 && op.size <= 5);
    } else if constexpr (std::is_same_v<Op, Box>) {
        // At other sizes, its last columns round differently from the rest.
        return op.size % 2 == 1 ? op.size <= (format.type == TW_U16 ? 11 : 127)
                                : op.size <= (format.type == TW_U16 ? 4 : 16);
    } else if constexpr (std::is_same_v<Op, Harris>) {
        return format.type != TW_U16 && format.channels == 1 && op.border != TW_WRAP && op.aperture <= 7;
    } else if constexpr (std::is_same_v<Op, MatchTemplate>) {
        return format.type != TW_U16 && op.method % 2 == 0;
    } else if constexpr (std::is_same_v<Op, Convolve>) {
        // Above this it uses a Fourier transform in f32, which is inexact.
        return op.kernel.width * op.kernel.height < 50;
    }
    return true;
}

TYPED_TEST(OpenCV, HasTheLibrarysPixelsAtRandomSizes) {
    Random random(17);
    for (int round = 0; round < 300;) {
        const Format format{random.pick({TW_U8, TW_U8, TW_U16, TW_F32}), random.pick({1, 1, 3, 4})};
        const auto op = drawn_op<TypeParam>(random, format);
        if (!opencv_serves(op, format)) {
            continue;
        }
        const Pixels input = drawn_input(random, op, format, round++ % 20 == 0);
        for (const tw_target target : instruction_sets()) {
            const Pixels ours = run_in_library(op, input, {.target = target, .arrange = &random});
            cv::Mat theirs = mat_of(ours);
            opencv::run(op, mat_of(input), theirs);
            theirs.convertTo(theirs, opencv_depths[ours.type]);
            ASSERT_TRUE(same(ours, Pixels(view_of(theirs)), tolerance_of(op, input.type, ours.type)))
                << text_of(op).substr(0, 200) << " on " << target_names[target];
        }
    }
}

TEST(OpenCVsBox, HasTheLibrarysPixelsAtEverySizeWhereRowsAreWholeVectors) {
    Random random(18);
    for (const tw_type type : {TW_U8, TW_U16}) {
        const int top = type == TW_U8 ? 255 : 65535;
        const Pixels input = drawn(type, 192, 150, [&](int, int) { return random.between(0, top); });
        for (int size = 1; size <= 270; ++size) {
            const Box op{.size = size};
            cv::Mat theirs;
            opencv::run(op, mat_of(input), theirs);
            ASSERT_TRUE(same(run_in_library(op, input), Pixels(view_of(theirs)))) << text_of(op);
        }
    }
}

TEST(Adapter, AllocatesWorksInPlaceAndThrows) {
    const cv::Mat photo = cv::imread(example("coffee.png"));
    cv::Mat expected;
    cv::cvtColor(photo(cv::Rect(5, 7, 301, 200)), expected, cv::COLOR_BGR2GRAY);
    cv::pyrDown(expected, expected);
    cv::medianBlur(expected, expected, 5);

    cv::Mat image = photo(cv::Rect(5, 7, 301, 200));
    tilewright::run(Gray{.bgr = true}, image, image);
    tilewright::run(PyrDown{}, image, image);
    const void *memory = image.data;
    tilewright::run(Median{.size = 5}, image, image);
    EXPECT_EQ(image.data, memory);
    EXPECT_THAT([&] { tilewright::run(Median{.size = 4}, photo, image); },
                fails_with<cv::Exception>("size is 4"));
    EXPECT_THAT([&] { tilewright::run(Median{}, cv::Mat(), image); },
                fails_with<cv::Exception>("input is 0x0"));
    EXPECT_EQ(cv::norm(image, expected, cv::NORM_INF), 0);
}

TEST(Corners, AreThoseOfGoodFeaturesToTrack) {
    const cv::Mat gray = cv::imread(example("coffee.png"), cv::IMREAD_GRAYSCALE);
    // Tiling makes equal scores, whose order counts too.
    const cv::Mat tiled = cv::repeat(gray, 2, 2);
    cv::Mat response;
    cv::cornerHarris(tiled, response, 3, 3, 0.04);
    const tw_view view = view_of(response);
    for (const double distance : {0.0, 7.0, 40.0}) {
        std::vector<cv::Point2f> theirs;
        cv::goodFeaturesToTrack(tiled, theirs, 500, 0.01, distance, cv::noArray(), 3, true, 0.04);
        std::vector<tw_peak> ours(500);
        int count = 0;
        ASSERT_EQ(tw_pick_corners(nullptr, &view, 0.01, distance, ours.data(), 500, &count), TW_OK);
        ASSERT_EQ(count, theirs.size());
        for (int i = 0; i < count; ++i) {
            ASSERT_EQ(cv::Point2f(ours[i].x, ours[i].y), theirs[i])
                << "corner " << i << " at distance " << distance;
        }
    }
}

class Photographs : public testing::TestWithParam<int> {
protected:
    /// Expects `ops`, fused, to give what OpenCV's give one by one, on every instruction set.
    template <typename... Ops>
    void check(const cv::Mat &input, int depth, const Ops &...ops) {
        cv::Mat theirs = input;
        const auto apply = [&](const auto &op) {
            cv::Mat next(input.size(), depth);
            opencv::run(op, theirs, next);
            theirs = std::move(next);
        };
        (apply(ops), ...);
        const std::string text = fmt::to_string(fmt::join(std::array{text_of(ops)...}, " | "));
        Pipeline pipeline({.text = text});
        for (const tw_target target : instruction_sets()) {
            const cv::Mat ours(theirs.size(), theirs.type(), cv::Scalar::all(1));
            pipeline.executable({{{main_input, {TW_U8, input.channels()}}}, {}}, target)
                .run({view_of(input), view_of(ours)});
            ASSERT_EQ(cv::norm(ours, theirs, cv::NORM_INF), 0) << text << " on " << target_names[target];
        }
    }
};

TEST_P(Photographs, DifferInNoPixelWhenTiled) {
    std::vector<std::filesystem::path> files{example("coffee.png")};
    if (std::filesystem::exists(shared_data())) {
        std::ranges::copy_if(std::filesystem::recursive_directory_iterator(shared_data() / "photos"),
                             std::back_inserter(files),
                             [](const auto &entry) { return entry.is_regular_file(); });
    } else {
        std::cout << "The shared photographs are absent, so only the example is used.\n";
    }
    for (const std::filesystem::path &file : files) {
        SCOPED_TRACE(file);
        const cv::Mat colour = cv::repeat(cv::imread(file, cv::IMREAD_COLOR), GetParam(), GetParam());
        cv::Mat gray;
        opencv::run(Gray{}, colour, gray);
        check(colour, CV_8U, Gray{}, Gaussian{.size = 5}, Canny{.low = 50, .high = 150});
        check(gray, CV_8U, Gaussian{.size = 5});
        check(gray, CV_8U, Canny{.low = 50, .high = 150});
        if (gray.total() < 10000000) {
            check(gray, CV_16S, Sobel{.dx = 1});
            check(gray, CV_8U, Threshold{.value = 127});
            check(gray, CV_8U, Canny{.low = 400, .high = 1200, .aperture = 5, .l2 = true});
            check(gray, CV_8U, Canny{.low = 5000, .high = 15000, .aperture = 7});
            check(colour, CV_8U, Canny{.low = 50, .high = 150, .l2 = true});
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Tiled, Photographs, testing::Values(1, 2, 4, 8));

} // namespace
} // namespace tilewright::test
