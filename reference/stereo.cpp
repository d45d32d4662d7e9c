#include "reference/stereo.h"

#include <algorithm>
#include <cmath>

namespace tilewright::reference {
namespace {

double correlation(const Image &left, const Image &right, int x, int y, int disparity, int radius) {
    double count = 0;
    double a = 0;
    double b = 0;
    double aa = 0;
    double bb = 0;
    double ab = 0;
    for (int row = y - radius; row <= y + radius; ++row) {
        for (int column = x - radius; column <= x + radius; ++column) {
            const double own = left(column, row);
            const double other = right(column - disparity, row);
            ++count;
            a += own;
            b += other;
            aa += own * own;
            bb += other * other;
            ab += own * other;
        }
    }
    return ((count * ab) - (a * b)) / std::sqrt(((count * aa) - (a * a)) * ((count * bb) - (b * b)));
}

} // namespace

Image correlate_pair(const Image &left, const Image &right, int least, int most, int radius) {
    Image result(TW_F32, left.width, left.height, 1);
    std::ranges::fill(result.samples, NAN);
    for (int y = radius; y < left.height - radius; ++y) {
        for (int x = radius + std::max(most + 1, 0); x < left.width - radius + std::min(least - 1, 0); ++x) {
            std::vector<double> scores;
            for (int disparity = least - 1; disparity <= most + 1; ++disparity) {
                scores.push_back(correlation(left, right, x, y, disparity, radius));
            }
            const auto best = std::max_element(scores.begin() + 1, scores.end() - 1);
            result(x, y) = least - 1 + static_cast<double>(best - scores.begin()) +
                           ((best[1] - best[-1]) / (2 * ((2 * best[0]) - best[1] - best[-1])));
        }
    }
    return result;
}

} // namespace tilewright::reference
