#include "tests/support/pixels.h"

#include "runtime/cpu.h"
#include "runtime/cuda/queue.h"

namespace tilewright::test {

std::vector<tw_target> instruction_sets() {
    std::vector<tw_target> all;
    for (int target = TW_BASELINE; target <= runtime::best_instruction_set(); ++target) {
        all.push_back(static_cast<tw_target>(target));
    }
    return all;
}

std::string why_not_runnable(tw_target target) {
    tw_context context{};
    runtime::Call call(context, "no GPU");
    return target == TW_CUDA && runtime::cuda::Queue(call).open() == TW_UNSUPPORTED ? context.error : "";
}

testing::AssertionResult same(const Pixels &actual, const Pixels &expected, double tolerance) {
    const auto shape = [](const Pixels &image) {
        return fmt::format("{}x{}x{} {}", image.width, image.height, image.channels, type_name(image.type));
    };
    if (shape(actual) != shape(expected)) {
        return testing::AssertionFailure()
               << shape(actual) << " where " << shape(expected) << " was expected";
    }
    int wrong = 0;
    std::string first;
    actual.each([&](int x, int y, int c) {
        const double ours = actual(x, y, c);
        const double theirs = expected(x, y, c);
        const bool agree = ours == theirs || std::abs(ours - theirs) <= tolerance ||
                           (std::isnan(ours) && std::isnan(theirs));
        if (!agree && wrong++ == 0) {
            first = fmt::format("({}, {}, {}) is {}, not {}", x, y, c, ours, theirs);
        }
    });
    return wrong == 0 ? testing::AssertionSuccess()
                      : testing::AssertionFailure()
                            << wrong << " samples of " << shape(actual) << " differ; " << first;
}

std::string literal_of(const Pixels &pixels) {
    std::string text;
    pixels.each([&](int x, int y, int c) {
        text += c > 0 ? "" : fmt::format("{}{}", x > 0 || y == 0 ? "" : "], [", pixels(x, y)) + ",";
    });
    return "[[" + text + "]]";
}

Pixels drawn(tw_type type, int width, int height, const std::function<double(int, int)> &value,
             int channels) {
    Pixels image(type, width, height, channels);
    image.each([&](int x, int y, int c) { image(x, y, c) = value(x, y); });
    return image;
}

} // namespace tilewright::test
