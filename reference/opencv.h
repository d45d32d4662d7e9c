// Each operator's OpenCV counterpart. It is a header, because tests and benchmarks may use different OpenCVs.
#pragma once

#include <opencv2/imgproc.hpp>
#include <tilewright/opencv.hpp>

namespace tilewright::opencv {

/// Indexed by tw_border.
inline constexpr std::array borders{cv::BORDER_REFLECT_101, cv::BORDER_REPLICATE, cv::BORDER_REFLECT,
                                    cv::BORDER_WRAP, cv::BORDER_CONSTANT};

/// The same samples, of a view whose pixels are interleaved.
inline cv::Mat mat_of(const tw_view &view) {
    return {view.height, view.width, CV_MAKETYPE(opencv_depths[view.type], view.channels), view.data,
            static_cast<std::size_t>(view.row_stride)};
}

/// Runs filter(input, output, border). OpenCV's filters know no wrap and no constant but 0, so those are
/// padded.
template <typename Op, typename Filter>
void with_border(const Op &op, int reach, const cv::Mat &input, cv::Mat &output, Filter filter) {
    if (op.border != TW_WRAP && (op.border != TW_CONSTANT || op.border_value == 0)) {
        // Not always, because with this flag blur rounds an image of one row or column differently.
        filter(input, output, borders[op.border] | (input.isSubmatrix() ? cv::BORDER_ISOLATED : 0));
        return;
    }
    cv::Mat padded;
    cv::Mat filtered;
    cv::copyMakeBorder(input, padded, reach, reach, reach, reach, borders[op.border] | cv::BORDER_ISOLATED,
                       cv::Scalar::all(op.border_value));
    filter(padded, filtered, cv::BORDER_REPLICATE);
    filtered(cv::Rect(reach, reach, input.cols, input.rows)).copyTo(output);
}

inline void run(const Gray &op, const cv::Mat &input, cv::Mat &output) {
    if (input.channels() < 3) {
        cv::extractChannel(input, output, 0);
    } else {
        cv::cvtColor(input, output, op.bgr ? cv::COLOR_BGR2GRAY : cv::COLOR_RGB2GRAY);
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

inline void run(const Box &op, const cv::Mat &input, cv::Mat &output) {
    with_border(op, op.size, input, output, [&](const cv::Mat &from, cv::Mat &to, int border) {
        cv::blur(from, to, {op.size, op.size}, {-1, -1}, border);
    });
}

inline void run(const Convolve &op, const cv::Mat &input, cv::Mat &output) {
    with_border(op, std::max(op.kernel.width, op.kernel.height), input, output,
                [&](const cv::Mat &from, cv::Mat &to, int border) {
                    cv::filter2D(from, to, -1, mat_of(op.kernel), {-1, -1}, 0, border);
                });
}

inline void run(const Median &op, const cv::Mat &input, cv::Mat &output) {
    cv::medianBlur(input, output, op.size);
}

template <Morph Kind>
void run(const Morphology<Kind> &op, const cv::Mat &input, cv::Mat &output) {
    constexpr std::array kinds{cv::MORPH_ERODE, cv::MORPH_DILATE, cv::MORPH_OPEN, cv::MORPH_CLOSE};
    constexpr std::array shapes{cv::MORPH_RECT, cv::MORPH_CROSS, cv::MORPH_ELLIPSE};
    cv::morphologyEx(input, output, kinds[static_cast<std::size_t>(Kind)],
                     cv::getStructuringElement(shapes[op.shape], {op.size, op.size}), {-1, -1},
                     op.iterations);
}

inline void run(const Harris &op, const cv::Mat &input, cv::Mat &output) {
    cv::cornerHarris(input, output, op.block, op.aperture, op.k, borders[op.border]);
}

inline void run(const MatchTemplate &op, const cv::Mat &input, cv::Mat &output) {
    cv::matchTemplate(input, mat_of(op.pattern), output, op.method);
}

inline void run(const PyrDown & /*op*/, const cv::Mat &input, cv::Mat &output) {
    cv::pyrDown(input, output);
}

inline void run(const PyrUp & /*op*/, const cv::Mat &input, cv::Mat &output) {
    cv::pyrUp(input, output);
}

} // namespace tilewright::opencv
