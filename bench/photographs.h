#pragma once

#include <filesystem>
#include <opencv2/core.hpp>

namespace tilewright::bench {

struct Photograph {
    std::string name;
    int tiling; ///< It is repeated this many times each way.
    cv::Mat original;

    [[nodiscard]] cv::Mat pixels() const { return cv::repeat(original, tiling, tiling); }
};

/// Every PNG and JPEG under `folder` in gray, tiled 1, 2, 4 and 8 times each way, wherever that gives from
/// 481x321 to 3848x2568 pixels.
std::vector<Photograph> photographs(const std::filesystem::path &folder);

std::filesystem::path example_photograph();

/// The example photograph as an OpenCV type, tiled or cut to `size`.
cv::Mat example_at(cv::Size size, int type);

} // namespace tilewright::bench
