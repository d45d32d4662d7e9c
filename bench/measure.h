#pragma once

#include "bench/table.h"
#include "bench/works.h"

namespace tilewright::bench {

/// Checks our result against OpenCV's, and then times both, and a copy of half of the bytes that they read
/// and write, all with the context's threads. Throws if the results differ.
Measurement measure(const Work &work, const cv::Mat &input, const std::string &size,
                    const std::string &picture, tw_context context);

} // namespace tilewright::bench
