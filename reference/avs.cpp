#include "reference/avs.h"

#include <algorithm>

namespace tilewright::reference {
namespace {

int whole(const Image &plane, std::int64_t x, std::int64_t y) {
    return static_cast<int>(plane(static_cast<int>(std::clamp<std::int64_t>(x, 0, plane.width - 1)),
                                  static_cast<int>(std::clamp<std::int64_t>(y, 0, plane.height - 1))));
}

/// 64 times a whole or a half sample, unrounded. The coordinates are even.
int fine(const Image &plane, std::int64_t x, std::int64_t y) {
    if (x % 4 == 0 && y % 4 == 0) {
        return 64 * whole(plane, x / 4, y / 4);
    }
    const auto at = [&](int step) {
        return x % 4 != 0 ? fine(plane, x + step, y) : fine(plane, x, y + step);
    };
    return (-at(-6) + (5 * at(-2)) + (5 * at(2)) - at(6)) / 8;
}

int rounded(int value, int bits) {
    return std::clamp((value + (1 << (bits - 1))) >> bits, 0, 255);
}

} // namespace

int avs_luma(const Image &plane, std::int64_t x, std::int64_t y) {
    if (x % 2 == 0 && y % 2 == 0) {
        return rounded(fine(plane, x, y), 6);
    }
    if (x % 2 != 0 && y % 2 != 0) {
        const auto centre = [](std::int64_t at) { return (at & ~3) + 2; };
        const auto nearest = [](std::int64_t at) { return (at + 1) & ~3; };
        return rounded(fine(plane, centre(x), centre(y)) + fine(plane, nearest(x), nearest(y)), 7);
    }
    const auto at = [&](int step) {
        return x % 2 != 0 ? fine(plane, x + step, y) : fine(plane, x, y + step);
    };
    return rounded(at(-3) + (7 * at(-1)) + (7 * at(1)) + at(3), 10);
}

int avs_chroma(const Image &plane, std::int64_t x, std::int64_t y) {
    const auto right = static_cast<int>(x & 7);
    const auto down = static_cast<int>(y & 7);
    const auto row = [&](std::int64_t at) {
        return ((8 - right) * whole(plane, x >> 3, at)) + (right * whole(plane, (x >> 3) + 1, at));
    };
    return rounded(((8 - down) * row(y >> 3)) + (down * row((y >> 3) + 1)), 6);
}

} // namespace tilewright::reference
