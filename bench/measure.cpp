#include "bench/measure.h"

#include "bench/timing.h"
#include "reference/opencv.h"

#include <cstring>
#include <fmt/format.h>

namespace tilewright::bench {
namespace {

bool agree(const cv::Mat &ours, const cv::Mat &theirs, const Work &work) {
    cv::Mat converted;
    ours.convertTo(converted, theirs.depth());
    if (ours.depth() != CV_32F) {
        return cv::norm(converted, theirs, cv::NORM_INF) <= work.tolerance;
    }
    // Where a window is almost flat, OpenCV's normalised scores are noise, so those are compared on average.
    if (work.op == MatchTemplate::info.name) {
        return cv::norm(ours, theirs, cv::NORM_L1) <= 1e-3 * static_cast<double>(ours.total());
    }
    return cv::norm(ours, theirs, cv::NORM_INF) <= 1e-5 * cv::norm(theirs, cv::NORM_INF);
}

double time_of_copy(std::size_t bytes, int threads) {
    const std::vector<char> from(bytes, 1);
    std::vector<char> to(bytes);
    const auto copy = [&](const cv::Range &parts) {
        const std::size_t first = bytes * parts.start / threads;
        std::memcpy(to.data() + first, from.data() + first, (bytes * parts.end / threads) - first);
    };
    const double alone = time_of([&] { copy({0, threads}); });
    return threads == 1 ? alone : std::min(alone, time_of([&] { cv::parallel_for_({0, threads}, copy); }));
}

} // namespace

Measurement measure(const Work &work, const cv::Mat &input, const std::string &size,
                    const std::string &picture, tw_context context) {
    const Calls calls = work.prepare(input);
    cv::setNumThreads(context.threads);
    cv::Mat expected(0, 0, std::max(work.result_depth, CV_8U));
    calls.theirs(input, expected);

    const bool widened = work.result_depth == CV_32F && input.depth() != CV_32F;
    const cv::Mat output(expected.size(), widened ? CV_32SC(input.channels()) : expected.type(),
                         cv::Scalar::all(1));
    const tw_view from = view_of(input);
    const tw_view to = view_of(output);
    if (calls.ours(&context, &from, &to) != TW_OK) {
        throw std::runtime_error(context.error);
    }
    if (!agree(output, expected, work)) {
        throw std::runtime_error(fmt::format("{} differs from OpenCV on {}", work.name, picture));
    }
    return {.op = work.op,
            .work = work.name,
            .threads = context.threads,
            .size = size,
            .picture = picture,
            .ours = time_of([&] { calls.ours(&context, &from, &to); }),
            .theirs = time_of([&] { calls.theirs(input, expected); }),
            .copy =
                time_of_copy(((input.total() * input.elemSize()) + (output.total() * output.elemSize())) / 2,
                             context.threads)};
}

} // namespace tilewright::bench
