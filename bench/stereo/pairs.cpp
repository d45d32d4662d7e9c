#include "bench/stereo/pairs.h"

#include <fstream>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace tilewright::bench {
namespace {

cv::Mat gray(const std::filesystem::path &path) {
    cv::Mat image;
    cv::cvtColor(cv::imread(path), image, cv::COLOR_BGR2GRAY);
    return image;
}

std::array<cv::Mat1b, 2> terrain_row(const reference::Terrain &terrain, int y) {
    std::vector<float> left(terrain.width);
    std::vector<float> right(terrain.width);
    terrain.draw_row(y, left, right);
    return {cv::Mat1b(cv::Mat1f(1, terrain.width, left.data())),
            cv::Mat1b(cv::Mat1f(1, terrain.width, right.data()))};
}

} // namespace

Pair middlebury_pair(const std::filesystem::path &folder, int scale, int most) {
    cv::Mat1f truth;
    gray(folder / "groundtruth.png").convertTo(truth, CV_32F, 1.0 / scale);
    truth.setTo(NAN, truth == 0);
    return {folder.filename(), gray(folder / "imL.png"), gray(folder / "imR.png"), truth, 0, most};
}

Pair pleiades_pair(const std::filesystem::path &folder) {
    const auto read = [&](const char *name) { return cv::imread(folder / name, cv::IMREAD_UNCHANGED); };
    cv::Mat1f truth = -read("s2p_disparity.tif");
    truth.setTo(NAN, read("s2p_mask.png") == 0);
    return {"Pleiades, against s2p", read("left.tif"), read("right.tif"), truth, -30, 41};
}

Pair terrain_pair(const reference::Terrain &terrain) {
    const cv::Size size(terrain.width, terrain.height);
    Pair pair{cv::format("terrain %dx%d", size.width, size.height),
              cv::Mat1b(size),
              cv::Mat1b(size),
              cv::Mat1f(size),
              cvFloor(terrain.least),
              cvCeil(terrain.most)};
    for (int y = 0; y < size.height; ++y) {
        const auto [left, right] = terrain_row(terrain, y);
        left.copyTo(pair.left.row(y));
        right.copyTo(pair.right.row(y));
        for (int x = 0; x < size.width; ++x) {
            pair.truth(y, x) = terrain.is_seen(x, y) ? static_cast<float>(terrain.disparity(x, y)) : NAN;
        }
    }
    return pair;
}

void write_terrain(const reference::Terrain &terrain, const std::filesystem::path &folder) {
    std::array files{std::ofstream(folder / "left.pgm"), std::ofstream(folder / "right.pgm")};
    for (std::ofstream &file : files) {
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file << "P5\n" << terrain.width << ' ' << terrain.height << "\n255\n";
    }
    for (int y = 0; y < terrain.height; ++y) {
        const std::array rows = terrain_row(terrain, y);
        for (const int side : {0, 1}) {
            files[side].write(rows[side].ptr<char>(), terrain.width);
        }
    }
}

cv::Mat1s sgbm(const Pair &pair) {
    std::array images{pair.left, pair.right};
    if (pair.left.depth() != CV_8U) {
        for (cv::Mat &image : images) {
            cv::normalize(image, image, 0, 255, cv::NORM_MINMAX, CV_8U);
        }
    }
    const auto matcher =
        cv::StereoSGBM::create(pair.least, (pair.most - pair.least + 16) / 16 * 16, 5, 200, 800);
    matcher->setMode(cv::StereoSGBM::MODE_SGBM_3WAY);
    cv::Mat1s sixteenths;
    matcher->compute(images[0], images[1], sixteenths);
    return sixteenths;
}

cv::Mat1f with_holes_filled(const cv::Mat1s &sixteenths, int least) {
    cv::Mat1f filled(sixteenths.size(), INFINITY);
    for (int y = 0; y < filled.rows; ++y) {
        for (const bool is_reversed : {false, true}) {
            float last = INFINITY;
            for (int i = 0; i < filled.cols; ++i) {
                const int x = is_reversed ? filled.cols - 1 - i : i;
                last = sixteenths(y, x) >= 16 * least ? static_cast<float>(sixteenths(y, x)) / 16 : last;
                filled(y, x) = std::min(filled(y, x), last);
            }
        }
    }
    return filled;
}

Errors errors_of(const cv::Mat1f &found, const cv::Mat1f &truth) {
    double known = 0;
    double wrong = 0;
    double squares = 0;
    for (int y = 0; y < truth.rows; ++y) {
        for (int x = 0; x < truth.cols; ++x) {
            if (!std::isnan(truth(y, x))) {
                const double error = std::abs(found(y, x) - truth(y, x));
                ++known;
                wrong += error <= 1 ? 0 : 1;
                squares += error * error;
            }
        }
    }
    return {.wrong = wrong / known, .rms = std::sqrt(squares / known)};
}

} // namespace tilewright::bench
