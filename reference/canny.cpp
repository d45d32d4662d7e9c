#include "reference/operators.h"

#include <algorithm>
#include <cmath>

namespace tilewright::reference {
namespace {

enum Channel : std::uint8_t { along_x, along_y, magnitude };

/// The gradient of the steepest channel. With `l2`, the magnitude is squared.
Image gradient_of(const Canny &op, const Image &input) {
    const auto derivative = [&](int dx, int dy) {
        Image result = run(Sobel{.dx = dx, .dy = dy, .size = op.aperture, .border = TW_REPLICATE}, input);
        for (double &sample : result.samples) {
            sample = nearest(input.is_float() ? TW_F64 : TW_I32, op.aperture == 7 ? sample / 16 : sample);
        }
        return result;
    };
    const Image dx = derivative(1, 0);
    const Image dy = derivative(0, 1);
    Image gradient(TW_F64, input.width, input.height, 3);
    input.each([&](int x, int y, int c) {
        const double a = dx(x, y, c);
        const double b = dy(x, y, c);
        const double size = op.l2 ? (a * a) + (b * b) : std::abs(a) + std::abs(b);
        if (size > gradient(x, y, magnitude)) {
            gradient(x, y, along_x) = a;
            gradient(x, y, along_y) = b;
            gradient(x, y, magnitude) = size;
        }
    });
    return gradient;
}

bool is_peak(const Image &gradient, int x, int y) {
    const auto at = [&](int dx, int dy) { return gradient.at(x + dx, y + dy, magnitude, TW_CONSTANT); };
    const double tan22 = 13573.0 / 32768;
    const double a = gradient(x, y, along_x);
    const double b = gradient(x, y, along_y);
    if (std::abs(b) < std::abs(a) * tan22) {
        return at(0, 0) > at(-1, 0) && at(0, 0) >= at(1, 0);
    }
    if (std::abs(b) > std::abs(a) * (tan22 + 2)) {
        return at(0, 0) > at(0, -1) && at(0, 0) >= at(0, 1);
    }
    const int side = (a < 0) == (b < 0) ? 1 : -1;
    return at(0, 0) > at(-side, -1) && at(0, 0) > at(side, 1);
}

} // namespace

Image run(const Canny &op, const Image &input) {
    const Image gradient = gradient_of(op, input);
    Image edges(TW_U8, input.width, input.height, 1);
    std::vector<std::pair<int, int>> reached;
    const auto reach = [&](int x, int y, double threshold) {
        threshold /= op.aperture == 7 ? 16 : 1;
        threshold *= op.l2 && threshold > 0 ? threshold : 1;
        if (edges.at(x, y, 0, TW_CONSTANT, 255) == 0 && gradient(x, y, magnitude) > threshold &&
            is_peak(gradient, x, y)) {
            edges(x, y) = 255;
            reached.emplace_back(x, y);
        }
    };
    edges.each([&](int x, int y, int) { reach(x, y, std::max(op.low, op.high)); });
    while (!reached.empty()) {
        const auto [x, y] = reached.back();
        reached.pop_back();
        for (int i = 0; i < 9; ++i) {
            reach(x + (i % 3) - 1, y + (i / 3) - 1, std::min(op.low, op.high));
        }
    }
    return edges;
}

} // namespace tilewright::reference
