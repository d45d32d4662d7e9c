// A synthetic stereo pair with known disparities, of any size.
#pragma once

#include <cstdint>
#include <span>

namespace tilewright::reference {

/// Hills that span the disparities from `least` to `most`, under a texture at several scales. The right image
/// has another gain and offset, and both have noise of their own. Samples lie between 0 and 255.
struct Terrain {
    int width, height;
    double least, most;
    std::uint32_t seed = 1;
    /// How many rows further down the right image shows things, at its left edge and at its right.
    double drop_left = 0, drop_right = 0;

    /// Left (x, y) matches right (x - disparity, y).
    [[nodiscard]] double disparity(int x, int y) const;
    /// Whether the right image shows this pixel of the left.
    [[nodiscard]] bool is_seen(int x, int y) const;
    void draw_row(int y, std::span<float> left, std::span<float> right) const;
};

} // namespace tilewright::reference
