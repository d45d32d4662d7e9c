#include "runtime/irregular/kernel.h"

#include "runtime/call.h"
#include "runtime/hooks.h"

#include <cmath>

namespace tilewright::runtime {

int quantise_kernel(std::span<double> weights, int sample_bits) {
    constexpr int byte_budget = 22;
    double magnitude = 0;
    for (const double weight : weights) {
        magnitude += std::abs(weight);
    }
    if (!(magnitude < 1 << byte_budget)) {
        return -1;
    }
    int exponent = 0;
    std::frexp(magnitude, &exponent);
    const int shift = std::min((sample_bits == 8 ? byte_budget : 28) - exponent, 30);
    // Carrying each rounding error along keeps the total, so that a flat image comes out right.
    const double scale = std::ldexp(1, shift);
    double carried = 0;
    for (double &weight : weights) {
        if (weight != 0) {
            const double exact = (weight * scale) + carried;
            weight = std::nearbyint(exact);
            carried = exact - weight;
        }
    }
    return shift;
}

int tw_rt2_quantise_kernel(Call *call, const Buffer *kernel, int sample_bits, const Buffer *weights) {
    const auto [width, height, channels] = kernel->extent;
    auto *values = call->allocate<double>(width * height);
    if (values == nullptr) {
        return TW_OUT_OF_MEMORY;
    }
    for (std::int64_t y = 0; y < height; ++y) {
        std::copy_n(kernel->row<float>(y), width, values + (y * width));
    }
    const int shift = quantise_kernel({values, values + (width * height)}, sample_bits);
    if (shift < 0) {
        return call->fail(TW_BAD_ARGUMENT, "%s", kernel_refusal);
    }
    for (std::int64_t y = 0; y < height; ++y) {
        std::copy_n(values + (y * width), width, weights->row<std::int32_t>(y));
    }
    weights->row<std::int32_t>(0)[width] = shift;
    return tw_rt2_release(call, values);
}

} // namespace tilewright::runtime
