#include "tests/stereo/pairs.h"

#include <cmath>

namespace tilewright::test {
namespace {

Pair blank_pair(tw_type type, int width, int height, int least, int most) {
    tw_stereo_options options{};
    options.has_range = 1;
    options.min_disparity = least;
    options.max_disparity = most;
    return {Pixels(type, width, height, 1), Pixels(type, width, height, 1), Pixels(TW_F32, width, height, 1),
            options};
}

double mean_over_known(const Pixels &found, const Pixels &expected,
                       const std::function<double(double)> &of_error) {
    double total = 0;
    double known = 0;
    expected.each([&](int x, int y, int) {
        if (!std::isnan(expected(x, y))) {
            ++known;
            total += of_error(std::abs(found(x, y) - expected(x, y)));
        }
    });
    return total / known;
}

} // namespace

Pair pair_of(const reference::Terrain &terrain, tw_type type) {
    Pair pair = blank_pair(type, terrain.width, terrain.height, static_cast<int>(std::floor(terrain.least)),
                           static_cast<int>(std::ceil(terrain.most)));
    const auto sample = [&](float value) {
        return type == TW_F32 ? value / 256 : std::round(value * (type == TW_U16 ? 200.F : 1.F));
    };
    std::vector<float> left(terrain.width);
    std::vector<float> right(terrain.width);
    for (int y = 0; y < terrain.height; ++y) {
        terrain.draw_row(y, left, right);
        for (int x = 0; x < terrain.width; ++x) {
            pair.left(x, y) = sample(left[x]);
            pair.right(x, y) = sample(right[x]);
            pair.truth(x, y) = terrain.is_seen(x, y) ? terrain.disparity(x, y) : NAN;
        }
    }
    return pair;
}

Pair noise_pair(int width, int height, int least, int most, const std::function<int(int, int)> &disparity) {
    Random random(1);
    Pair pair = blank_pair(TW_U8, width, height, least, most);
    for (int y = 0; y < height; ++y) {
        std::vector<int> shown(width, -1);
        for (int x = 0; x < width; ++x) {
            pair.left(x, y) = random.between(0, 255);
            pair.truth(x, y) = NAN;
            if (const int there = x - disparity(x, y); there >= 0 && there < width) {
                shown[there] = x;
            }
        }
        for (int x = 0; x < width; ++x) {
            pair.right(x, y) = shown[x] >= 0 ? pair.left(shown[x], y) : random.between(0, 255);
            if (shown[x] >= 0) {
                pair.truth(shown[x], y) = shown[x] - x;
            }
        }
    }
    return pair;
}

Matched match(const Pair &pair, tw_context context, Random *arrange) {
    const How how{.arrange = arrange};
    const Pixels floats(TW_F32, pair.left.width, pair.left.height, 1);
    const Buffer left(pair.left, how.arrangement());
    const Buffer right(pair.right, how.arrangement());
    const Buffer heights(floats, how.arrangement());
    const Buffer confidence(floats, how.arrangement());
    const Buffer filled(Pixels(TW_U8, floats.width, floats.height, 1), how.arrangement());
    const tw_status status = tw_stereo(&context, &left.view, &right.view, &pair.options, &heights.view,
                                       &confidence.view, &filled.view);
    return {status, context.error, Pixels(heights.view), Pixels(confidence.view), Pixels(filled.view)};
}

double share_within(const Pixels &found, const Pixels &expected, double tolerance) {
    return mean_over_known(found, expected, [&](double error) { return error <= tolerance ? 1 : 0; });
}

double rms_error(const Pixels &found, const Pixels &expected) {
    return std::sqrt(mean_over_known(found, expected, [](double error) { return error * error; }));
}

} // namespace tilewright::test
