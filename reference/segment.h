// Level-set segmentation as ITK does it, and as plain scalar code.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace tilewright::reference {

/// With x fastest. One of depth 1 is an image in 2-D.
struct Volume {
    std::array<int, 3> size{};
    std::array<double, 3> spacing{1, 1, 1};
    std::vector<float> voxels;
};

struct Growth {
    std::vector<std::array<int, 3>> seeds;
    double radius = 0, lower = 0, upper = 0;
    double curvature = 1, propagation = 1, edge_weight = 0;
};

using Mask = std::vector<std::uint8_t>;

struct Segmented {
    Mask mask;
    int iterations = 0;
    bool has_stopped = false;
    double seconds = 0; ///< That ITK took to get there.
};

/// What is inside after ITK's fast marching and threshold level set, with an RMS error of 0. Given no number
/// of iterations, it stops at the first multiple of 100 after which 100 more change under 0.1% of the mask,
/// or gives up at the first that is past `most_seconds`.
Segmented itk_segment(const Volume &volume, const Growth &growth, int iterations = 0,
                      double most_seconds = HUGE_VAL);

/// One step of the sparse-field method in doubles, over the whole volume, with no edge term. The level-set
/// function changes by 1 from layer to layer.
std::vector<double> sparse_field_step(const Volume &volume, const Growth &growth, std::vector<double> level,
                                      double time_step);

void set_itk_threads(int threads);

/// Twice what two masks share, over the sum of their sizes.
double dice(const Mask &a, const Mask &b);

/// Trilinear, with the centres of the corner voxels kept in place.
Volume resampled(const Volume &volume, const std::array<int, 3> &size);

} // namespace tilewright::reference
