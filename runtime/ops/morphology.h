#pragma once

#include "declaration.h"

namespace tilewright {

enum class Morph : std::uint8_t { erode, dilate, open, close };

inline constexpr std::array<OpInfo, 4> morphology_info{
    {{.name = "erode", .summary = "The least sample under a shape.", .opencv = "erode", .float_tolerance = 0},
     {.name = "dilate",
      .summary = "The greatest sample under a shape.",
      .opencv = "dilate",
      .float_tolerance = 0},
     {.name = "open",
      .summary = "Erodes and then dilates, which removes bright specks.",
      .opencv = "morphologyEx(MORPH_OPEN)",
      .float_tolerance = 0},
     {.name = "close",
      .summary = "Dilates and then erodes, which fills dark gaps.",
      .opencv = "morphologyEx(MORPH_CLOSE)",
      .float_tolerance = 0}}};

/// What lies beyond the image's edge takes no part.
template <Morph Kind>
struct Morphology {
    int size = 3;
    tw_element shape = TW_RECT;
    int iterations = 1;

    static constexpr OpInfo info = morphology_info[static_cast<std::size_t>(Kind)];
    static constexpr auto fields() {
        const Domain counts = Domain::between(Domain::Kind::integer, 1, largest_window);
        return std::tuple{
            field(&Morphology::size, "size", counts, "Width and height of the shape"),
            field(&Morphology::shape, "shape", Domain::one_of(element_names), "The structuring element"),
            field(&Morphology::iterations, "iterations", counts,
                  "How often each erosion or dilation is applied")};
    }
};

using Erode = Morphology<Morph::erode>;
using Dilate = Morphology<Morph::dilate>;
using Open = Morphology<Morph::open>;
using Close = Morphology<Morph::close>;

} // namespace tilewright
