// The operator library on cv::Mat, with no copy:
//
//     tilewright::run(tilewright::Gaussian{.size = 5}, source, blurred);
//
// As in OpenCV, the output is allocated unless it fits already, it may be the input, and a failure throws
// cv::Exception.
#pragma once

#include "tilewright.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

namespace tilewright {

/// OpenCV's depth for each tw_type. OpenCV 4 has no u32.
inline constexpr std::array opencv_depths{-1, CV_8U, CV_8S, CV_16U, CV_16S, -1, CV_32S, CV_32F, CV_64F};

/// The same samples. A region of a larger Mat is an image of its own, as with BORDER_ISOLATED.
inline tw_view view_of(const cv::Mat &mat) {
    CV_Assert(mat.dims <= 2);
    const auto index =
        static_cast<std::size_t>(std::ranges::find(opencv_depths, mat.depth()) - opencv_depths.begin());
    tw_view view = tw_image(mat.data, static_cast<tw_type>(index % opencv_depths.size()), mat.cols, mat.rows,
                            mat.channels());
    view.row_stride = mat.rows > 1 ? static_cast<std::int64_t>(mat.step[0]) : 0;
    return view;
}

template <Operator Op>
void run(const Op &op, const cv::Mat &input, cv::Mat &output, tw_context context = {}) {
    const tw_view from = view_of(input);
    tw_view to{};
    if (shape(op, from, to, &context) == TW_OK) {
        // A new result must not free what is still to be read: the input, or a kernel or template.
        cv::Mat result = output;
        result.create(to.height, to.width, CV_MAKETYPE(opencv_depths[to.type], to.channels));
        if (run(op, from, view_of(result), &context) == TW_OK) {
            output = std::move(result);
            return;
        }
    }
    CV_Error(cv::Error::StsBadArg, context.error);
}

} // namespace tilewright
