#pragma once

#include <span>

namespace tilewright::runtime {

/// Scales a convolution's weights by a power of two and makes them whole, so that sums over samples of 8 bits
/// fit an i32, and those over 16 bits an f64. Gives the exponent, or -1 for the reason in `kernel_refusal`.
int quantise_kernel(std::span<double> weights, int sample_bits);

inline constexpr const char *kernel_refusal = "the kernel's weights must be finite, and their magnitudes add "
                                              "up to less than 4194304; cast the image to f32";

} // namespace tilewright::runtime
