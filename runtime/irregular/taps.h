// The weights of separable filters. The compiler calls these for fixed parameters, and generated code calls
// them through hooks.h for open ones.
#pragma once

#include <span>

namespace tilewright::runtime {

/// OpenCV's Gaussian weights; a `sigma` of 0 follows from the size. With `fraction_bits` above 0 they are
/// whole numbers that sum to exactly 1 << fraction_bits.
void gaussian_taps(double sigma, int fraction_bits, std::span<double> taps);

/// The derivative of the given order, smoothed to the length of `taps`. A `size` of -1 is Scharr's.
void sobel_taps(int size, int order, std::span<double> taps);

} // namespace tilewright::runtime
