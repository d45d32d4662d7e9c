// What is timed: a compiled library, called through its C function, beside the OpenCV calls that it replaces.
#pragma once

#include "runtime/abi.h"

#include <functional>
#include <opencv2/core.hpp>

namespace tilewright::bench {

struct Work {
    std::string name;
    tw_status (*ours)(tw_context *, const tw_view *, const tw_view *);
    /// After its first call, it allocates neither its output nor an image between two calls.
    std::function<void(const cv::Mat &, cv::Mat &)> theirs;
};

std::vector<Work> works();

} // namespace tilewright::bench
