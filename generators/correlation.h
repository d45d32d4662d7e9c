// The sum of kernel(i, j) * image(x + i, y + j) over a whole kernel, for convolution and template matching.
// A kernel with one channel serves every channel of the image. With as many as the image, the sum runs over
// the channels too, and the result has one.
#pragma once

#include "generators/image.h"

namespace tilewright {

Func correlate_directly(const Image &image, const Image &kernel, Type type, const std::string &name);

/// For an image and a kernel of bytes and as many channels, as i32, two taps to a multiplication.
Func correlate_bytes(const Image &image, const Image &kernel, const std::string &name);

/// An irregular stage, whose time hardly grows with the kernel. It works in f64, where the sums of integers
/// come out close enough to round to the exact ones. A target that lacks it takes the `direct` sums.
Func correlate_by_fourier(const Image &image, const Image &kernel, const Func &direct,
                          const std::string &name);

} // namespace tilewright
