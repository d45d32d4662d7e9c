#include "reference/terrain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace tilewright::reference {
namespace {

/// From -1 to 1.
double noise_at(int x, int y, std::uint32_t seed) {
    std::uint64_t bits =
        ((std::uint64_t{static_cast<std::uint32_t>(y)} << 32) | static_cast<std::uint32_t>(x)) +
        (seed * 0x9e3779b97f4a7c15);
    for (int round = 0; round < 2; ++round) {
        bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
    }
    return (static_cast<double>(bits >> 40) * 0x1p-23) - 1;
}

/// The weights of a quadratic B-spline.
std::array<double, 3> spline(double part) {
    return {(1 - part) * (1 - part) / 2, 0.5 + (part * (1 - part)), part * part / 2};
}

double smooth_noise(double x, double y, std::uint32_t seed) {
    const int column = static_cast<int>(std::floor(x));
    const int row = static_cast<int>(std::floor(y));
    const std::array across = spline(x - column);
    const std::array down = spline(y - row);
    double sum = 0;
    for (int j = 0; j < 3; ++j) {
        for (int i = 0; i < 3; ++i) {
            sum += across[i] * down[j] * noise_at(column + i, row + j, seed);
        }
    }
    return sum;
}

double texture(double x, double y, std::uint32_t seed) {
    return 128 + (55 * smooth_noise(x / 1.7, y / 1.7, seed)) +
           (35 * smooth_noise(x / 6.1, y / 6.1, seed + 1)) + (30 * smooth_noise(x / 23, y / 23, seed + 2));
}

} // namespace

double Terrain::disparity(int x, int y) const {
    // The steepest slope is about 0.35 pixels of disparity for each pixel.
    const double turn = 2 * std::numbers::pi / (14 * std::max(most - least, 8.0));
    const double hills = std::sin((x * turn) + seed) * std::cos(0.83 * y * turn);
    const double ridges = std::sin(((2.9 * x) + (3.7 * y)) * turn);
    return std::lerp(least, most, 0.5 + (0.42 * hills) + (0.08 * ridges));
}

bool Terrain::is_seen(int x, int y) const {
    const double there = x - disparity(x, y);
    return there >= 0 && there <= width - 1;
}

void Terrain::draw_row(int y, std::span<float> left, std::span<float> right) const {
    for (int x = 0; x < width; ++x) {
        const double drop = std::lerp(drop_left, drop_right, static_cast<double>(x) / width);
        left[x] = static_cast<float>(texture(x - disparity(x, y), y, seed) + (3 * noise_at(x, y, seed + 3)));
        right[x] =
            static_cast<float>((0.9 * texture(x, y - drop, seed)) + 10 + (3 * noise_at(x, y, seed + 4)));
    }
}

} // namespace tilewright::reference
