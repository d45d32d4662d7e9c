// Seeded random choices. Each test has a fixed seed, to which $TILEWRIGHT_SEED is added.
#pragma once

#include "reference/image.h"

#include <list>
#include <random>

namespace tilewright::test {

class Random {
public:
    explicit Random(unsigned seed);

    /// Both ends included.
    int between(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
    double real(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
    bool chance(double probability) { return real(0, 1) < probability; }

    template <typename T>
    T pick(const std::vector<T> &options) {
        return options[between(0, static_cast<int>(options.size()) - 1)];
    }
    template <typename T>
    T pick(std::initializer_list<T> options) {
        return pick(std::vector(options));
    }

    /// A width or height: often tiny, or next to the length of a vector.
    int side(int largest);

    /// Noise, the type's extremes, or smooth shapes with a little noise. Floats lie between 0 and 255.
    reference::Image image(tw_type type, int width, int height, int channels);

    /// A packed copy that lasts as long as this does.
    tw_view keep(const reference::Image &image);

private:
    std::list<std::vector<char>> kept_;
    std::mt19937 engine_;
};

} // namespace tilewright::test
