#include "bench/works.h"
#include "reference/opencv.h"

#include <bench_canny.h>
#include <bench_fused.h>
#include <bench_gaussian.h>

namespace tilewright::bench {

std::vector<Work> pipeline_works() {
    static constexpr Gaussian gaussian{.size = 5};
    static constexpr Canny canny{.low = 50, .high = 150};
    const auto work = [](const std::string &name, const Calls &calls) {
        return Work{.op = name, .name = name, .prepare = [=](const cv::Mat &) { return calls; }};
    };
    return {work("canny", {bench_canny,
                           [](const cv::Mat &input, cv::Mat &output) { opencv::run(canny, input, output); }}),
            work("gaussian 5 | canny", {bench_fused,
                                        [blurred = cv::Mat()](const cv::Mat &input, cv::Mat &output) mutable {
                                            opencv::run(gaussian, input, blurred);
                                            opencv::run(canny, blurred, output);
                                        }}),
            work("gaussian 5", {bench_gaussian, [](const cv::Mat &input, cv::Mat &output) {
                                    opencv::run(gaussian, input, output);
                                }})};
}

} // namespace tilewright::bench
