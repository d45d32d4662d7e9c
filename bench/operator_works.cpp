#include "bench/works.h"
#include "reference/opencv.h"

#include <fmt/format.h>

namespace tilewright::bench {
namespace {

constexpr std::array all_types{CV_8UC1, CV_8UC3, CV_16UC1, CV_32FC1};

template <Operator Op>
Calls calls_of(const Op &op, const cv::Mat &kept = {}) {
    return {[op, kept](tw_context *context, const tw_view *input, const tw_view *output) {
                return run(op, *input, *output, context);
            },
            [op](const cv::Mat &input, cv::Mat &output) { opencv::run(op, input, output); }};
}

class List {
public:
    std::vector<Work> works;

    void add(const OpInfo &info, const std::string &size, std::span<const int> types, double tolerance,
             const std::function<Calls(const cv::Mat &)> &prepare) {
        for (const int type : types) {
            const std::string format =
                type == CV_8UC3 ? "RGB u8" : type_name(view_of(cv::Mat(1, 1, type)).type);
            const std::string channels = CV_MAT_CN(type) == 3 && type != CV_8UC3 ? "RGB " : "";
            works.push_back({.op = info.name,
                             .name = fmt::format("{} {}{}{}{}", info.name, size, size.empty() ? "" : " ",
                                                 channels, format),
                             .type = type,
                             .tolerance = tolerance,
                             .prepare = prepare});
        }
    }

    template <Operator Op>
    void add(const Op &op, const std::string &size, std::span<const int> types = all_types,
             double tolerance = 0) {
        add(Op::info, size, types, tolerance, [op](const cv::Mat &) { return calls_of(op); });
    }
};

} // namespace

std::vector<Work> operator_works() {
    constexpr std::array u8{CV_8UC1};
    List list;
    list.add(Gray{}, "", std::array{CV_8UC3, CV_16UC3, CV_32FC3});
    list.add(Threshold{.value = 127}, "");
    list.add(Gaussian{.size = 3}, "3", u8);
    list.add(Gaussian{.size = 5}, "5");
    list.add(Gaussian{.sigma = 2}, "sigma 2", u8);
    list.add(Box{.size = 5}, "5");
    list.add(Box{.size = 31}, "31", u8);

    // Fractional weights, and not separable.
    cv::Mat kernel(5, 5, CV_32F);
    cv::RNG(1).fill(kernel, cv::RNG::UNIFORM, -0.04, 0.12);
    list.add(Convolve::info, "5", all_types, 1,
             [=](const cv::Mat &) { return calls_of(Convolve{.kernel = view_of(kernel)}, kernel); });

    // From u16, OpenCV has no result that holds every derivative but f32.
    list.add(Sobel{.dx = 1}, "3");
    for (Work &work : std::span(list.works).last(all_types.size())) {
        work.result_depth = CV_MAT_DEPTH(work.type) == CV_8U ? CV_16S : CV_32F;
    }
    list.add(Canny{.low = 50, .high = 150}, "", std::array{CV_8UC1, CV_8UC3});
    list.add(Median{.size = 3}, "3", u8);
    list.add(Median{.size = 5}, "5");
    list.add(Median{.size = 7}, "7", u8);
    list.add(Median{.size = 15}, "15", u8);
    list.add(Erode{}, "3");
    list.add(Erode{.size = 15}, "15", u8);
    list.add(Dilate{}, "3");
    list.add(Open{}, "3");
    list.add(Close{}, "3");
    list.add(Harris{}, "", std::array{CV_8UC1, CV_32FC1});

    for (const int side : {16, 64}) {
        const std::array types{CV_8UC1, CV_8UC3, CV_32FC1};
        list.add(MatchTemplate::info, std::to_string(side), std::span(types).first(side == 16 ? 3 : 1), 0,
                 [=](const cv::Mat &photograph) {
                     const cv::Mat patch = photograph(cv::Rect((photograph.cols - side) / 3,
                                                               (photograph.rows - side) / 3, side, side))
                                               .clone();
                     return calls_of(MatchTemplate{.pattern = view_of(patch)}, patch);
                 });
    }
    list.add(PyrDown{}, "");
    list.add(PyrUp{}, "");
    return list.works;
}

} // namespace tilewright::bench
