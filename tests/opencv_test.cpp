// Our pixels against OpenCV's.
#include "reference/opencv.h"
#include "tests/support/draws.h"
#include "tests/support/pipelines.h"
#include "tests/support/shell.h"
#include "tests/support/typed.h"

#include <opencv2/imgcodecs.hpp>

namespace tilewright::test {
namespace {

cv::Mat mat_of(const Pixels &pixels) {
    cv::Mat mat(pixels.height, pixels.width, CV_MAKETYPE(opencv::depths[pixels.type], pixels.channels));
    pixels.copy_to(opencv::view_of(mat));
    return mat;
}

template <typename Op>
class OpenCV : public testing::Test {};

TYPED_TEST_SUITE(OpenCV, EachOperator);

TYPED_TEST(OpenCV, HasTheSameIntegersAtRandomSizes) {
    Random random(17);
    for (int round = 0; round < 24; ++round) {
        const tw_type type = std::is_same_v<TypeParam, Canny> ? TW_U8 : random.pick({TW_U8, TW_U8, TW_U16});
        const auto op = drawn_op<TypeParam>(random, type);
        const int channels = random.pick({1, 1, 3, 4});
        for (int i = 0; i < 8; ++i) {
            const Pixels input =
                random.image(type, i == 0 ? 1 : random.side(300), i < 2 ? 1 : random.side(100), channels);
            for (const tw_target target : instruction_sets()) {
                const Pixels ours = run(text_of(op), input, {.target = target, .arrange = &random});
                cv::Mat theirs = mat_of(ours);
                opencv::run(op, mat_of(input), theirs);
                theirs.convertTo(theirs, opencv::depths[ours.type]);
                ASSERT_TRUE(same(ours, Pixels(opencv::view_of(theirs))))
                    << text_of(op) << " on " << target_names[target];
            }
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
            theirs = next;
        };
        (apply(ops), ...);
        const std::string text = fmt::to_string(fmt::join(std::array{text_of(ops)...}, " | "));
        Pipeline pipeline({.text = text});
        for (const tw_target target : instruction_sets()) {
            const cv::Mat ours(theirs.size(), theirs.type(), cv::Scalar::all(1));
            pipeline.executable({{{main_input, {TW_U8, input.channels()}}}, {}}, target)
                .run({opencv::view_of(input), opencv::view_of(ours)});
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
