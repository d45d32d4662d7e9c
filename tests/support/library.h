// Running the prebuilt library on reference images.
#pragma once

#include "tests/support/pixels.h"

#include <tilewright/tilewright.hpp>

namespace tilewright::test {

template <Operator Op>
Pixels run_in_library(const Op &op, const Pixels &pixels, const How &how = {}) {
    tw_context context{.threads = how.threads, .target = how.target};
    const Buffer input(pixels, how.arrangement());
    tw_view whole{};
    if (shape(op, input.view, whole, &context) != TW_OK) {
        throw Error(context.error);
    }
    Buffer output(whole, how.arrangement());
    if (tilewright::run(op, input.view, output.view, &context) != TW_OK) {
        throw Error(context.error);
    }
    Pixels result = output.image();
    EXPECT_TRUE(output.surroundings_intact());
    return result;
}

} // namespace tilewright::test
