#include "tests/support/random.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace tilewright::test {
namespace {

unsigned seed_offset() {
    const char *text = std::getenv("TILEWRIGHT_SEED"); // NOLINT(concurrency-mt-unsafe)
    return text != nullptr ? 1000 * std::strtoul(text, nullptr, 10) : 0;
}

} // namespace

Random::Random(unsigned seed) : engine_(seed + seed_offset()) {}

int Random::side(int largest) {
    const int near_vector = pick({16, 32, 64, 128}) + between(-2, 5);
    return std::min(pick({between(1, 4), between(1, 20), near_vector, between(1, largest)}), largest);
}

tw_view Random::keep(const reference::Image &image) {
    const tw_view view = tw_image(kept_.emplace_back(image.samples.size() * tw_type_size(image.type)).data(),
                                  image.type, image.width, image.height, image.channels);
    image.copy_to(view);
    return view;
}

reference::Image Random::image(tw_type type, int width, int height, int channels) {
    reference::Image image(type, width, height, channels);
    const double low = image.is_float() ? 0 : reference::lowest(type);
    const double high = image.is_float() ? 255 : reference::highest(type);
    const int kind = between(0, 3);
    const double across = real(0.02, 0.6);
    const double down = real(0.02, 0.6);
    image.each([&](int x, int y, int c) {
        double level = real(0, 1);
        if (kind == 1) {
            level = std::round(level);
        } else if (kind > 1) {
            level = (0.05 * level) + (0.47 * (1 + std::sin((across * x) + c + (3 * std::cos(down * y)))));
        }
        image(x, y, c) = reference::nearest(type, low + (level * (high - low)));
    });
    return image;
}

} // namespace tilewright::test
