#include "generators/correlation.h"

#include "generators/irregular.h"
#include "generators/values.h"
#include "generators/windows.h"

namespace tilewright {

using namespace Halide;
using namespace vars;

Func correlate_directly(const Image &image, const Image &kernel, Type type, const std::string &name) {
    constexpr int most_unrolled_taps = 25;
    const bool one_channel = fixed(kernel.channels) == 1;
    const auto term = [&](const Expr &i, const Expr &j, const Expr &channel) {
        return cast(type, kernel(i, j, channel)) * cast(type, image(x + i, y + j, one_channel ? c : channel));
    };
    Func sum(name);
    if (one_channel && fixed_or(kernel.width * kernel.height, HUGE_VAL) <= most_unrolled_taps) {
        const auto width = static_cast<int>(fixed_or(kernel.width, 1));
        Expr total = term(0, 0, 0);
        for (int i = 1; i < fixed_or(width * kernel.height, 0); ++i) {
            total += term(i % width, i / width, 0);
        }
        sum(x, y, c) = total;
    } else {
        const RDom r(0, kernel.width, 0, kernel.height, 0, kernel.channels);
        sum(x, y, c) += term(r.x, r.y, one_channel ? Expr(0) : r.z);
    }
    return sum;
}

Func correlate_bytes(const Image &image, const Image &kernel, const std::string &name) {
    const auto paired = [](const Expr &low, const Expr &high) { return cast<int>(low) + (cast<int>(high) << 16); };
    const auto low = [](const Expr &pair) { return cast<int>(cast<std::int16_t>(pair)); };
    const Image samples = image.with(name + "_pairs", paired(image(x, y, c), image(min(likely(x + 1), image.width - 1), y, c)));
    const Expr next = (2 * x) + 1;
    const Image weights = kernel.with(name + "_weights", paired(kernel(2 * x, y, c), select(next < kernel.width, kernel(min(next, kernel.width - 1), y, c), 0)));

    Func sum(name);
    sum(x, y, c) = 0;
    for (const RowChunks &chunks : row_chunks(kernel.height)) {
        const RDom r(0, (kernel.width + 1) / 2, 0, chunks.count, 0, kernel.channels);
        Expr total = sum(x, y, c);
        for (int row = 0; row < chunks.rows; ++row) {
            const Expr dy = chunks.first + (r.y * chunks.rows) + row;
            const Expr a = samples(x + (2 * r.x), y + dy, r.z);
            const Expr b = weights(r.x, dy, r.z);
            total += (low(a) * low(b)) + ((a >> 16) * (b >> 16));
        }
        sum(x, y, c) = total;
    }
    return sum;
}

Func correlate_by_fourier(const Image &image, const Image &kernel, Type type, const std::string &name) {
    const bool one_channel = fixed(kernel.channels) == 1;
    const Func samples = image.with(name + "_samples", cast<float>(image(x, y, c))).func;
    const Func weights = kernel.with(name + "_kernel", cast<double>(kernel(x, y, c))).func;
    const Func exact =
        Irregular{.function = "tw_rt1_correlate",
                  .sources = {{samples, {x, y, one_channel ? c : Expr(0)},
                               {x + kernel.width - 1, y + kernel.height - 1, one_channel ? c : kernel.channels - 1}},
                              Irregular::Source::whole(weights, {kernel.width, kernel.height, kernel.channels})},
                  .scalars = {static_cast<int>(!image.type().is_float())},
                  .type = Float(64)}.define(name + "_fourier");
    return image.with(name, cast(type, exact(x, y, c))).func;
}

} // namespace tilewright
