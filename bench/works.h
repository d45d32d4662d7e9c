// What is timed: a call of ours beside the OpenCV calls that it replaces.
#pragma once

#include "runtime/abi.h"

#include <functional>
#include <opencv2/core.hpp>

namespace tilewright::bench {

struct Calls {
    std::function<tw_status(tw_context *, const tw_view *input, const tw_view *output)> ours;
    /// After its first call, it allocates neither its output nor an image between two calls.
    std::function<void(const cv::Mat &, cv::Mat &)> theirs;
};

struct Work {
    std::string op; ///< The rows of one operator are averaged first.
    std::string name;
    int type = CV_8UC1;    ///< Of the input.
    int result_depth = -1; ///< Where OpenCV must be told it.
    double tolerance = 0;  ///< From OpenCV's result: in levels, for integers.
    /// `photograph` is the input, from which a template is cut.
    std::function<Calls(const cv::Mat &photograph)> prepare;
};

/// Libraries that `tilewright compile` made, called from C.
std::vector<Work> pipeline_works();

/// libtilewright.a, called from C++.
std::vector<Work> operator_works();

} // namespace tilewright::bench
