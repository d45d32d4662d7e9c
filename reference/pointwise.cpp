#include "reference/operators.h"

#include <cmath>

namespace tilewright::reference {

Image run(const Gray &op, const Image &input) {
    Image output(input.type, input.width, input.height, 1);
    output.each([&](int x, int y, int) {
        const auto mix = [&](double red, double green, double blue) {
            return (red * input(x, y, op.bgr ? 2 : 0)) + (green * input(x, y, 1)) +
                   (blue * input(x, y, op.bgr ? 0 : 2));
        };
        if (input.channels < 3) {
            output(x, y) = input(x, y);
        } else {
            output(x, y) = input.is_float() ? mix(0.299, 0.587, 0.114)
                                            : std::floor((mix(9798, 19235, 3735) / 32768) + 0.5);
        }
    });
    return output;
}

Image run(const Threshold &op, const Image &input) {
    Image output = input;
    const double level = input.is_float() ? nearest(input.type, op.value) : op.value;
    for (double &sample : output.samples) {
        sample = sample > level ? nearest(input.type, op.max) : 0;
    }
    return output;
}

} // namespace tilewright::reference
