// An input's samples, from a picture that need not have its type, channels or size.
#pragma once

#include "tools/autotune/job.h"

#include <filesystem>

namespace tilewright::tune {

struct Samples {
    Shape shape;
    std::string bytes;

    /// libvips starts threads, so a child process reads the file.
    static Samples read(const std::filesystem::path &picture);

    /// Tiled or cut, with channels repeated or left out. Integers keep their share of the type's range, which
    /// for floats is from 0 to 1.
    [[nodiscard]] std::string as(const Shape &wanted) const;
};

} // namespace tilewright::tune
