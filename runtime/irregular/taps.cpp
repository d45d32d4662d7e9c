#include "runtime/irregular/taps.h"

#include "runtime/hooks.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilewright::runtime {
namespace {

/// Up to size 9 and with no sigma, OpenCV has tables: these, in 256ths, from the outermost tap inwards.
constexpr std::array<std::array<double, 4>, 5> small_gaussians{
    {{}, {64}, {16, 64}, {8, 28, 56}, {4, 13, 30, 51}}};

std::span<double> as_span(const Buffer &buffer) {
    return {static_cast<double *>(buffer.data), static_cast<std::size_t>(buffer.extent[0])};
}

} // namespace

void gaussian_taps(double sigma, int fraction_bits, std::span<double> taps) {
    const std::size_t radius = taps.size() / 2;
    const std::span side = taps.first(radius);
    if (sigma <= 0 && radius < small_gaussians.size()) {
        std::transform(small_gaussians[radius].begin(), small_gaussians[radius].begin() + radius,
                       side.begin(), [](double weight) { return weight / 256; });
    } else {
        sigma = sigma > 0 ? sigma : std::fma(static_cast<double>(taps.size()), 0.15, 0.35);
        double sum = 0;
        for (std::size_t i = 0; i < radius; ++i) {
            const auto distance = static_cast<double>(radius - i);
            sum += side[i] = std::exp(distance * distance * (-0.5 / (sigma * sigma)));
        }
        for (double &weight : side) {
            weight *= 1 / ((2 * sum) + 1);
        }
    }

    // Each rounding error is carried to the next tap inwards, and the centre takes what remains.
    const double one = std::ldexp(1, fraction_bits);
    double centre = one;
    double carried = 0;
    for (double &weight : side) {
        if (fraction_bits > 0) {
            const double exact = (weight * one) + carried;
            weight = std::nearbyint(exact);
            carried = exact - weight;
        }
        centre -= 2 * weight;
    }
    taps[radius] = centre;
    std::ranges::copy(side, taps.rbegin());
}

void sobel_taps(int size, int order, std::span<double> taps) {
    if (size == -1 && order == 0) {
        std::ranges::copy(std::array{3., 10., 3.}, taps.begin());
        return;
    }
    // The coefficients of (z - 1)^order * (z + 1)^(length - 1 - order).
    std::ranges::fill(taps, 0);
    taps[0] = 1;
    for (int factor = 0; factor + 1 < std::ssize(taps); ++factor) {
        const double sign = factor < order ? -1 : 1;
        for (int i = factor + 1; i >= 0; --i) {
            taps[i] = (sign * taps[i]) + (i > 0 ? taps[i - 1] : 0);
        }
    }
}

int tw_rt2_gaussian_taps(Call * /*call*/, double sigma, int fraction_bits, const Buffer *taps) {
    gaussian_taps(sigma, fraction_bits, as_span(*taps));
    return TW_OK;
}

int tw_rt2_sobel_taps(Call * /*call*/, int size, int order, const Buffer *taps) {
    sobel_taps(size, order, as_span(*taps));
    return TW_OK;
}

} // namespace tilewright::runtime
