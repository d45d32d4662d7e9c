// How the level-set function is stored: what the generators and the host agree on.
#pragma once

#include <array>

namespace tilewright::segment {

/// The function is in fixed point, and changes by this much from one layer of voxels to the next.
constexpr int layer = 4096;
/// A voxel is active, and has a speed of its own, if the function is at most this far from 0.
constexpr int half_layer = layer / 2;
/// No active voxel's stencil reaches a value beyond this.
constexpr int far = 5 * half_layer;

// A field holds `far` minus the function, so fresh pages are outside. Between steps, only the voxels that
// were active have values. All others are at one of these two ends.
constexpr int far_outside = 0;
constexpr int far_inside = 2 * far;

using Point = std::array<int, 3>;

/// The sides of a block. CMakeLists.txt gives them as the work lists' windows.
constexpr Point block_of(int dimensions) {
    return dimensions == 2 ? Point{16, 16, 1} : Point{16, 8, 4};
}

/// The rows of a block's survey. Each has a value for each of its columns.
enum SurveyRow : unsigned char {
    content_row, ///< How much is inside, with weights that differ so that gains and losses do not cancel.
    places_row, ///< A bit for each y, and from `first_z_bit` one for each z, that has a voxel at the surface.
    fastest_row, ///< The bits of a float: the greatest magnitude of the speed among those voxels.
    survey_rows
};
constexpr int first_z_bit = 16;
constexpr int mean_weight = 8;

/// Finite values are kept within this, so that their differences are finite.
constexpr float largest_value = 1e30F;
/// What stands for a voxel that is not finite.
constexpr float missing_value = -2 * largest_value;

} // namespace tilewright::segment
