#pragma once

#include "declaration.h"

namespace tilewright {

struct Sobel {
    int dx = 0;
    int dy = 0;
    int size = 3;
    tw_border border = TW_REFLECT101;
    double border_value = 0;

    static constexpr OpInfo info{
        .name = "sobel",
        .summary = "A smoothed derivative: i16 from u8, and wider where that could overflow.",
        .opencv = "Sobel",
        .float_tolerance = 1e-5};
    static constexpr auto fields() {
        using enum Domain::Kind;
        return std::tuple_cat(
            std::tuple{
                field(&Sobel::dx, "dx", Domain::between(integer, 0, 30), "Order of the derivative along x"),
                field(&Sobel::dy, "dy", Domain::between(integer, 0, 30), "Order of the derivative along y"),
                field(&Sobel::size, "size", Domain::between(odd, -1, 31),
                      "Width and height of the kernel; 1 does not smooth, and -1 is Scharr's")},
            border_fields<Sobel>());
    }
};

} // namespace tilewright
