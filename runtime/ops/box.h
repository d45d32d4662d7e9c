#pragma once

#include "declaration.h"

namespace tilewright {

struct Box {
    int size = 3;
    tw_border border = TW_REFLECT101;
    double border_value = 0;

    static constexpr OpInfo info{
        .name = "box", .summary = "The mean of a square window.", .opencv = "blur", .float_tolerance = 1e-5};
    static constexpr auto fields() {
        return std::tuple_cat(
            std::tuple{field(&Box::size, "size", Domain::between(Domain::Kind::integer, 1, largest_window),
                             "Width and height of the window")},
            border_fields<Box>());
    }
};

} // namespace tilewright
