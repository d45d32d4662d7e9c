#include "bench/photographs.h"

#include <opencv2/imgcodecs.hpp>
#include <set>

namespace tilewright::bench {

std::vector<Photograph> photographs(const std::filesystem::path &folder) {
    constexpr std::size_t fewest_pixels = std::size_t{481} * 321;
    std::set<std::filesystem::path> files;
    for (const std::filesystem::path &file : std::filesystem::recursive_directory_iterator(folder)) {
        if (file.extension() == ".png" || file.extension() == ".jpg") {
            files.insert(file);
        }
    }
    std::vector<Photograph> all;
    for (const std::filesystem::path &file : files) {
        const cv::Mat gray = cv::imread(file, cv::IMREAD_GRAYSCALE);
        for (const int tiling : {1, 2, 4, 8}) {
            const std::size_t pixels = gray.total() * tiling * tiling;
            if (pixels >= fewest_pixels && pixels <= 64 * fewest_pixels) {
                all.push_back({file.filename(), tiling, gray});
            }
        }
    }
    return all;
}

std::filesystem::path example_photograph() {
    return TILEWRIGHT_SOURCE_DIR "/examples/coffee.png";
}

cv::Mat example_at(cv::Size size, int type) {
    const cv::Mat photograph =
        cv::imread(example_photograph(), CV_MAT_CN(type) == 1 ? cv::IMREAD_GRAYSCALE : cv::IMREAD_COLOR);
    const cv::Mat tiled =
        cv::repeat(photograph, (size.height / photograph.rows) + 1, (size.width / photograph.cols) + 1);
    cv::Mat result;
    tiled(cv::Rect((tiled.size() - size) / 2, size))
        .convertTo(result, type, CV_MAT_DEPTH(type) == CV_16U ? 257 : 1);
    return result;
}

} // namespace tilewright::bench
