#pragma once

#include "tests/avs/writer.h"
#include "tests/support/pixels.h"

#include <tilewright/avs.h>

namespace tilewright::test {

struct Decoded {
    struct Picture {
        tw_avs_picture facts; ///< Its views have no data.
        std::array<Bytes, 3> planes;
    };

    std::vector<Picture> pictures;
    /// Each after the name of its status.
    std::vector<std::string> losses;

    void add(const tw_avs_picture &picture, const tw_context &context = {});
    [[nodiscard]] std::string types() const;
    /// As a file of raw YUV.
    [[nodiscard]] std::string raw() const;
};

/// Sends the stream in pieces of random sizes if it is given `cuts`, and otherwise whole.
Decoded decode(const Bytes &stream, tw_context context = {}, Random *cuts = nullptr,
               tw_memory memory = TW_HOST);

/// Neither has lost anything.
testing::AssertionResult same(const Decoded &actual, const Decoded &expected);

/// Each instruction set, CUDA and SPEs.
std::vector<tw_target> avs_targets();

} // namespace tilewright::test
