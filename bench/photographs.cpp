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

} // namespace tilewright::bench
