// The operator library on cv::Mat and cv::cuda::GpuMat, with no copy:
//
//     tilewright::run(tilewright::Gaussian{.size = 5}, source, blurred);
//
// As in OpenCV, the output is allocated unless it fits already, it may be the input, and a failure throws
// cv::Exception.
#pragma once

#include "tilewright.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>

namespace tilewright {

/// OpenCV's depth for each tw_type. OpenCV 4 has no u32.
inline constexpr std::array opencv_depths{-1, CV_8U, CV_8S, CV_16U, CV_16S, -1, CV_32S, CV_32F, CV_64F};

namespace detail {

template <typename Mat>
tw_view view_of(const Mat &mat, tw_memory memory) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(opencv_depths, mat.depth()) - opencv_depths.begin());
    tw_view view = tw_image(mat.data, static_cast<tw_type>(index % opencv_depths.size()), mat.cols, mat.rows,
                            mat.channels());
    view.row_stride = mat.rows > 1 ? static_cast<std::int64_t>(static_cast<std::size_t>(mat.step)) : 0;
    view.memory = memory;
    return view;
}

template <Operator Op, typename Mat>
void run(const Op &op, const Mat &input, Mat &output, tw_context &context, tw_memory memory) {
    const tw_view from = view_of(input, memory);
    tw_view to{};
    if (shape(op, from, to, &context) == TW_OK) {
        // A new result must not free what is still to be read: the input, or a kernel or template.
        Mat result = output;
        const int type = CV_MAKETYPE(opencv_depths[to.type], to.channels);
        if (result.rows != to.height || result.cols != to.width || result.type() != type) {
            result.create(to.height, to.width, type);
        }
        if (tilewright::run(op, from, view_of(result, memory), &context) == TW_OK) {
            output = std::move(result);
            return;
        }
    }
    CV_Error(cv::Error::StsBadArg, context.error);
}

} // namespace detail

/// The same samples. A region of a larger Mat is an image of its own, as with BORDER_ISOLATED.
inline tw_view view_of(const cv::Mat &mat) {
    CV_Assert(mat.dims <= 2);
    return detail::view_of(mat, TW_HOST);
}

inline tw_view view_of(const cv::cuda::GpuMat &mat) {
    return detail::view_of(mat, TW_DEVICE);
}

template <Operator Op>
void run(const Op &op, const cv::Mat &input, cv::Mat &output, tw_context context = {}) {
    CV_Assert(input.dims <= 2);
    detail::run(op, input, output, context, TW_HOST);
}

/// Always on CUDA. For a cv::cuda::Stream, set the context's `stream` to its cudaPtr().
template <Operator Op>
void run(const Op &op, const cv::cuda::GpuMat &input, cv::cuda::GpuMat &output, tw_context context = {}) {
    context.target = TW_CUDA;
    detail::run(op, input, output, context, TW_DEVICE);
}

} // namespace tilewright
