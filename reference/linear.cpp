#include "reference/operators.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace tilewright::reference {
namespace {

using Weights = std::vector<double>;

/// Unrounded sums. A double holds those of integers exactly.
Image filter(const Image &input, const Weights &along_x, const Weights &along_y, tw_border border,
             double border_value) {
    const int radius_x = static_cast<int>(along_x.size()) / 2;
    const int radius_y = static_cast<int>(along_y.size()) / 2;
    Image rows(TW_F64, input.width, input.height + (2 * radius_y), input.channels);
    rows.each([&](int x, int y, int c) {
        for (int i = -radius_x; i < std::ssize(along_x) - radius_x; ++i) {
            rows(x, y, c) += along_x[i + radius_x] * input.at(x + i, y - radius_y, c, border, border_value);
        }
    });
    Image output(input.type, input.width, input.height, input.channels);
    output.each([&](int x, int y, int c) {
        for (int i = 0; i < std::ssize(along_y); ++i) {
            output(x, y, c) += along_y[i] * rows(x, y + i, c);
        }
    });
    return output;
}

Weights gaussian_weights(int size, double sigma) {
    const std::map<int, Weights> tables{{1, {1}},
                                        {3, {1, 2, 1}},
                                        {5, {1, 4, 6, 4, 1}},
                                        {7, {2, 7, 14, 18, 14, 7, 2}},
                                        {9, {4, 13, 30, 51, 60, 51, 30, 13, 4}}};
    Weights weights;
    if (sigma == 0 && tables.contains(size)) {
        weights = tables.at(size);
    } else {
        sigma = sigma > 0 ? sigma : (0.3 * (((size - 1) * 0.5) - 1)) + 0.8;
        for (int i = -size / 2; i <= size / 2; ++i) {
            weights.push_back(std::exp(-1.0 * i * i / (2 * sigma * sigma)));
        }
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double &weight : weights) {
        weight /= sum;
    }
    return weights;
}

/// Makes each weight a multiple of 1 / `scale`, by rounding the running total from the outside inwards.
void quantise(Weights &weights, double scale) {
    double exact = 0;
    double given = 0;
    for (std::size_t i = 0; i < weights.size() / 2; ++i) {
        exact += weights[i];
        weights[i] = weights[weights.size() - 1 - i] = std::nearbyint((exact - given) * scale) / scale;
        given += weights[i];
    }
    weights[weights.size() / 2] = 1 - (2 * given);
}

double binomial(int n, int k) {
    double result = k < 0 || k > n ? 0 : 1;
    for (int i = 1; i <= k; ++i) {
        result = result * (n - k + i) / i;
    }
    return result;
}

Weights sobel_weights(int size, int order) {
    if (size == -1) {
        return order == 0 ? Weights{3, 10, 3} : Weights{-1, 0, 1};
    }
    Weights weights(size == 1 && order > 0 ? 3 : size);
    const int length = static_cast<int>(weights.size());
    for (int i = 0; i < length; ++i) {
        for (int j = 0; j <= order; ++j) {
            weights[i] += std::pow(-1, order - j) * binomial(order, j) * binomial(length - 1 - order, i - j);
        }
    }
    return weights;
}

Image rounded_up(Image image) {
    for (double &sample : image.samples) {
        sample = image.is_float() ? sample : std::floor(sample + 0.5);
    }
    return image;
}

Weights pyramid_weights() {
    return {1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16};
}

} // namespace

Image run(const Gaussian &op, const Image &input) {
    const int size =
        op.size > 0
            ? op.size
            : static_cast<int>(std::lrint((op.sigma * (input.type == TW_U8 ? 6 : 8)) + 1) / 2 * 2) + 1;
    Weights weights = gaussian_weights(size, op.sigma);
    if (!input.is_float()) {
        quantise(weights, input.type == TW_U8 ? 256 : 65536);
    }
    Image output = filter(input, weights, weights, op.border, op.border_value);
    if (!input.is_float()) {
        for (double &sample : output.samples) {
            sample = lowest(input.type) < 0 ? std::nearbyint(sample) : std::floor(sample + 0.5);
        }
    }
    return output;
}

Image run(const Sobel &op, const Image &input) {
    const Weights along_x = sobel_weights(op.size, op.dx);
    const Weights along_y = sobel_weights(op.size, op.dy);
    Image output = filter(input, along_x, along_y, op.border, op.border_value);
    if (!input.is_float()) {
        const double peak = std::pow(4, op.size - 1) / 2 * (highest(input.type) - lowest(input.type));
        const tw_type wide = peak <= highest(TW_I32) && tw_type_size(input.type) < 4 ? TW_I32 : TW_F32;
        output.type = peak <= highest(TW_I16) && tw_type_size(input.type) == 1 ? TW_I16 : wide;
    }
    return output;
}

Image run(const Box &op, const Image &input) {
    const Weights ones(op.size, 1);
    const double area = op.size * op.size;
    Image output = filter(input, ones, ones, op.border, op.border_value);
    for (double &sample : output.samples) {
        if (input.type == TW_U8 && op.size <= 16 && op.size % 2 == 0) {
            // OpenCV's fixed point sends ties upwards, and with a power of two the value just below a tie
            // too.
            sample = std::floor((sample + (area / 2) + (256 % static_cast<int>(area) == 0 ? 1 : 0)) / area);
        } else if (input.is_float()) {
            sample /= area;
        } else if (area <= (input.type == TW_U8 ? 1 << 23 : 1 << (input.type == TW_U16 ? 15 : 16))) {
            sample = std::nearbyint(static_cast<float>(sample) * static_cast<float>(1 / area));
        } else {
            sample = std::nearbyint(sample * (1 / area));
        }
    }
    return output;
}

Image run(const Convolve &op, const Image &input) {
    const Image kernel(op.kernel);
    Image output = input;
    input.each([&](int x, int y, int c) {
        double sum = 0;
        kernel.each([&](int i, int j, int) {
            sum += kernel(i, j) * input.at(x + i - (kernel.width / 2), y + j - (kernel.height / 2), c,
                                           op.border, op.border_value);
        });
        output(x, y, c) = input.is_float() ? sum : nearest(input.type, sum);
    });
    return output;
}

Image run(const PyrDown & /*op*/, const Image &input) {
    const Image blurred = filter(input, pyramid_weights(), pyramid_weights(), TW_REFLECT101, 0);
    Image output(input.type, (input.width + 1) / 2, (input.height + 1) / 2, input.channels);
    output.each([&](int x, int y, int c) { output(x, y, c) = blurred(2 * x, 2 * y, c); });
    return rounded_up(output);
}

Image run(const PyrUp & /*op*/, const Image &input) {
    Image spread(input.type, 2 * input.width, 2 * input.height, input.channels);
    input.each([&](int x, int y, int c) { spread(2 * x, 2 * y, c) = 4 * input(x, y, c); });
    return rounded_up(filter(spread, pyramid_weights(), pyramid_weights(), TW_REFLECT101, 0));
}

} // namespace tilewright::reference
