// Each operator's OpenCV counterpart. It is a header, because tests and benchmarks may use different OpenCVs.
#pragma once

#include "runtime/ops/all.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace tilewright::opencv {

/// Indexed by tw_type. OpenCV 4 has no u32.
inline constexpr std::array depths{-1, CV_8U, CV_8S, CV_16U, CV_16S, -1, CV_32S, CV_32F, CV_64F};
/// Indexed by tw_border.
inline constexpr std::array borders{cv::BORDER_REFLECT_101, cv::BORDER_REPLICATE, cv::BORDER_REFLECT,
                                    cv::BORDER_WRAP, cv::BORDER_CONSTANT};

inline tw_view view_of(const cv::Mat &mat) {
    const auto type = static_cast<tw_type>(std::ranges::find(depths, mat.depth()) - depths.begin());
    tw_view view = tw_image(mat.data, type, mat.cols, mat.rows, mat.channels());
    view.row_stride = static_cast<std::int64_t>(mat.step[0]);
    return view;
}

/// Runs filter(input, output, border). OpenCV's filters know no wrap and no constant but 0, so those are
/// padded.
template <typename Op, typename Filter>
void with_border(const Op &op, int reach, const cv::Mat &input, cv::Mat &output, Filter filter) {
    if (op.border != TW_WRAP && (op.border != TW_CONSTANT || op.border_value == 0)) {
        filter(input, output, borders[op.border] | cv::BORDER_ISOLATED);
        return;
    }
    cv::Mat padded;
    cv::Mat filtered;
    cv::copyMakeBorder(input, padded, reach, reach, reach, reach, borders[op.border] | cv::BORDER_ISOLATED,
                       cv::Scalar::all(op.border_value));
    filter(padded, filtered, cv::BORDER_REPLICATE);
    filtered(cv::Rect(reach, reach, input.cols, input.rows)).copyTo(output);
}

inline void run(const Gray & /*op*/, const cv::Mat &input, cv::Mat &output) {
    if (input.channels() < 3) {
        cv::extractChannel(input, output, 0);
    } else {
        cv::cvtColor(input, output, cv::COLOR_RGB2GRAY);
    }
}

inline void run(const Gaussian &op, const cv::Mat &input, cv::Mat &output) {
    with_border(op, op.size + cvCeil(4 * op.sigma) + 1, input, output,
                [&](const cv::Mat &from, cv::Mat &to, int border) {
                    cv::GaussianBlur(from, to, {op.size, op.size}, op.sigma, op.sigma, border);
                });
}

/// To i16 or f32 where `output` is that already, and otherwise to f64, since OpenCV has no i32 result.
inline void run(const Sobel &op, const cv::Mat &input, cv::Mat &output) {
    const int depth = output.depth() == CV_16S || output.depth() == CV_32F ? output.depth() : CV_64F;
    with_border(op, std::max(op.size, 1), input, output, [&](const cv::Mat &from, cv::Mat &to, int border) {
        cv::Sobel(from, to, depth, op.dx, op.dy, op.size, 1, 0, border);
    });
}

inline void run(const Canny &op, const cv::Mat &input, cv::Mat &output) {
    cv::Canny(input, output, op.low, op.high, op.aperture, op.l2);
}

inline void run(const Threshold &op, const cv::Mat &input, cv::Mat &output) {
    cv::threshold(input, output, op.value, op.max, cv::THRESH_BINARY);
}

} // namespace tilewright::opencv
