#include "reference/operators.h"

#include <algorithm>
#include <cmath>

namespace tilewright::reference {
namespace {

bool in_element(int size, tw_element shape, int dx, int dy) {
    const int radius = size / 2;
    if (shape == TW_ELLIPSE) {
        return std::abs(dx) <= std::lrint(std::sqrt((radius * radius) - (dy * dy)));
    }
    return shape == TW_RECT || dx == 0 || dy == 0;
}

} // namespace

Image run(const Median &op, const Image &input) {
    Image output = input;
    std::vector<double> window;
    input.each([&](int x, int y, int c) {
        window.clear();
        for (int i = 0; i < op.size * op.size; ++i) {
            window.push_back(input.at(x + (i % op.size) - (op.size / 2), y + (i / op.size) - (op.size / 2), c,
                                      TW_REPLICATE));
        }
        std::erase_if(window, [](double sample) { return std::isnan(sample); });
        const auto middle = window.begin() + ((std::ssize(window) - 1) / 2);
        std::ranges::nth_element(window, middle);
        output(x, y, c) = window.empty() ? NAN : *middle;
    });
    return output;
}

Image extreme(Image input, int size, tw_element shape, int iterations, bool greatest) {
    Image output = input;
    for (; iterations > 0; --iterations) {
        input.each([&](int x, int y, int c) {
            for (int j = std::max(y - (size / 2), 0); j < std::min(y - (size / 2) + size, input.height);
                 ++j) {
                for (int i = std::max(x - (size / 2), 0); i < std::min(x - (size / 2) + size, input.width);
                     ++i) {
                    if (in_element(size, shape, i - x, j - y) &&
                        (input(i, j, c) > output(x, y, c)) == greatest) {
                        output(x, y, c) = input(i, j, c);
                    }
                }
            }
        });
        input = output;
    }
    return output;
}

} // namespace tilewright::reference
