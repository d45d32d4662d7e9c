// Memory for a view, which shows any access outside it: a page that faults lies right at one end, and the
// padding between rows is checked.
#pragma once

#include "reference/image.h"

#include <cstdint>
#include <memory>

namespace tilewright::test {

class Random;

struct Arrangement {
    int row_padding = 0; ///< Samples.
    bool upside_down = false;
    bool planar = false;
    bool guard_at_start = false;

    static Arrangement any(Random &random);
};

class Buffer {
public:
    /// Every byte starts as a marker.
    explicit Buffer(const tw_view &shape, Arrangement arrangement = {});
    explicit Buffer(const reference::Image &image, Arrangement arrangement = {});

    tw_view view;

    [[nodiscard]] reference::Image image() const { return reference::Image(view); }
    /// Whether every byte outside the view still is the marker. This overwrites the view.
    [[nodiscard]] bool surroundings_intact();

private:
    std::shared_ptr<std::uint8_t> usable_;
    std::size_t size_ = 0;
};

} // namespace tilewright::test
