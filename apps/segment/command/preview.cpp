#include "apps/segment/command/preview.h"

#include <algorithm>
#include <cmath>

namespace tilewright::segment {
namespace {

/// In pixels. A side of more voxels than that gets more.
constexpr int longest_side = 512;
constexpr int most_pixels = 4096;
constexpr int gap = 4;
constexpr std::array<std::uint8_t, 3> outline{255, 48, 48};

} // namespace

template <typename Visit>
void Preview::each_pixel(const Visit &visit) const {
    for (const Panel &panel : panels_) {
        const int top = (height_ - pixels_[panel.down]) / 2;
        for (int y = 0; y < pixels_[panel.down]; ++y) {
            for (int x = 0; x < pixels_[panel.across]; ++x) {
                visit(panel, x, y, ((top + y) * width_) + panel.left + x);
            }
        }
    }
}

Point Preview::voxel_at(const Panel &panel, int x, int y) const {
    const auto along = [&](int axis, int pixel) {
        return static_cast<int>((std::clamp(pixel, 0, pixels_[axis] - 1) + 0.5) * size_[axis] /
                                pixels_[axis]);
    };
    Point voxel = centre_;
    voxel[panel.across] = along(panel.across, x);
    // Later slices are higher up.
    voxel[panel.down] = along(panel.down, panel.down == 2 ? pixels_[2] - 1 - y : y);
    return voxel;
}

Preview::Preview(const VolumeFile &volume, const Point &centre, double lower, double upper)
    : size_(volume.geometry.size), centre_(centre), panels_{{0, 1, 0}, {0, 2, 0}, {1, 2, 0}} {
    Vector lengths = volume.geometry.steps();
    std::ranges::transform(lengths, size_, lengths.begin(), std::multiplies());
    if (size_[2] == 1) {
        panels_.resize(1);
        lengths[2] = 0;
    }
    const double scale =
        std::clamp(std::ranges::max(size_), longest_side, most_pixels) / std::ranges::max(lengths);
    std::ranges::transform(lengths, pixels_.begin(), [&](double length) {
        return std::max(static_cast<int>(std::lround(length * scale)), 1);
    });
    for (Panel &panel : panels_) {
        panel.left = width_ == 0 ? 0 : width_ + gap;
        width_ = panel.left + pixels_[panel.across];
        height_ = std::max(height_, pixels_[panel.down]);
    }

    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;
    each_pixel([&](const Panel &panel, int x, int y, int) {
        if (const double value = volume.at(voxel_at(panel, x, y)); std::isfinite(value)) {
            least = std::min(least, value);
            greatest = std::max(greatest, value);
        }
    });
    const double margin = upper > lower ? 2 * (upper - lower) : HUGE_VAL;
    const double black = std::max(least, lower - margin);
    const double white = std::min(greatest, upper + margin);
    grays_.resize(std::size_t{1} * width_ * height_);
    each_pixel([&](const Panel &panel, int x, int y, int index) {
        const double share = (volume.at(voxel_at(panel, x, y)) - black) / (white - black);
        grays_[index] = share > 0 ? static_cast<std::uint8_t>(std::lround(255 * std::min(share, 1.0))) : 0;
    });
}

void Preview::write(const VolumeFile &mask, VolumeOutput &output) const {
    std::vector<std::array<std::uint8_t, 3>> picture(grays_.size());
    each_pixel([&](const Panel &panel, int x, int y, int index) {
        const auto is_inside = [&](int dx, int dy) { return mask.at(voxel_at(panel, x + dx, y + dy)) != 0; };
        const bool is_edge =
            is_inside(0, 0) && !(is_inside(-1, 0) && is_inside(1, 0) && is_inside(0, -1) && is_inside(0, 1));
        picture[index] = is_edge ? outline : std::array{grays_[index], grays_[index], grays_[index]};
    });
    output.write({.dimensions = 2, .size = {width_, height_, 1}}, TW_U8, picture.data());
}

} // namespace tilewright::segment
