// Pairs with known disparities, and OpenCV's answer to them.
#pragma once

#include "reference/terrain.h"

#include <filesystem>
#include <opencv2/core.hpp>

namespace tilewright::bench {

struct Pair {
    std::string name;
    cv::Mat left, right;
    cv::Mat1f truth; ///< NaN where unknown.
    int least, most;
};

/// From a folder with imL.png, imR.png and groundtruth.png, whose gray is `scale` times the disparity.
Pair middlebury_pair(const std::filesystem::path &folder, int scale, int most);
/// Its truth is s2p's result.
Pair pleiades_pair(const std::filesystem::path &folder);
Pair terrain_pair(const reference::Terrain &terrain);
/// As left.pgm and right.pgm, a row at a time.
void write_terrain(const reference::Terrain &terrain, const std::filesystem::path &folder);

/// The three-way SGBM with a block of 5, in sixteenths of a pixel.
cv::Mat1s sgbm(const Pair &pair);
/// In pixels, with each hole filled from its further side.
cv::Mat1f with_holes_filled(const cv::Mat1s &sixteenths, int least);

struct Errors {
    double wrong; ///< The share of known pixels that are off by more than 1, or NaN.
    double rms;
};
Errors errors_of(const cv::Mat1f &found, const cv::Mat1f &truth);

} // namespace tilewright::bench
