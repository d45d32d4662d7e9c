#include "generators/correlation.h"

#include "generators/irregular.h"
#include "generators/values.h"
#include "generators/windows.h"

namespace tilewright {

using namespace Halide;
using namespace vars;

namespace {

/// Sums term(i, j, channel) over `columns` and the kernel's rows and channels.
Func sum_over(const Expr &columns, const Image &kernel, Type type, const std::string &name,
              const std::function<Expr(const Expr &, const Expr &, const Expr &)> &term) {
    Func sum(name);
    sum(x, y, c) = cast(type, 0);
    for (const auto &[rows, first, count] : row_chunks(kernel.height)) {
        const RDom r(0, columns, 0, count, 0, kernel.channels);
        Expr chunk;
        for (int row = 0; row < rows; ++row) {
            const Expr next = term(r.x, first + (r.y * rows) + row, r.z);
            chunk = row == 0 ? next : chunk + next;
        }
        sum(x, y, c) += chunk;
    }
    return sum;
}

} // namespace

Func correlate_directly(const Image &image, const Image &kernel, Type type, const std::string &name) {
    const bool one_channel = fixed(kernel.channels) == 1;
    return sum_over(kernel.width, kernel, type, name, [&](const Expr &i, const Expr &j, const Expr &channel) {
        return cast(type, kernel(i, j, one_channel ? Expr(0) : channel)) *
               cast(type, image(x + i, y + j, one_channel ? c : channel));
    });
}

Func correlate_bytes(const Image &image, const Image &kernel, const std::string &name) {
    const auto paired = [](const Expr &low, const Expr &high) {
        return cast<int>(low) + (cast<int>(high) << 16);
    };
    const auto low = [](const Expr &pair) { return cast<int>(cast<std::int16_t>(pair)); };
    const Image samples =
        image.with(name + "_pairs", paired(image(x, y, c), image(min(likely(x + 1), image.width - 1), y, c)));
    const Expr next = (2 * x) + 1;
    const Image weights = kernel.with(
        name + "_weights", paired(kernel(2 * x, y, c),
                                  select(next < kernel.width, kernel(min(next, kernel.width - 1), y, c), 0)));

    return sum_over((kernel.width + 1) / 2, kernel, Int(32), name,
                    [&](const Expr &i, const Expr &j, const Expr &channel) {
                        const Expr a = samples(x + (2 * i), y + j, channel);
                        const Expr b = weights(i, j, channel);
                        return (low(a) * low(b)) + ((a >> 16) * (b >> 16));
                    });
}

Func correlate_by_fourier(const Image &image, const Image &kernel, const Func &direct,
                          const std::string &name) {
    const bool one_channel = fixed(kernel.channels) == 1;
    const Func samples = image.with(name + "_samples", cast<float>(image(x, y, c))).func;
    const Func weights = kernel.with(name + "_kernel", cast<double>(kernel(x, y, c))).func;
    const Func exact =
        Irregular{
            .function = "tw_rt2_correlate",
            .sources = {{samples,
                         {x, y, one_channel ? c : Expr(0)},
                         {x + kernel.width - 1, y + kernel.height - 1,
                          one_channel ? c : kernel.channels - 1}},
                        Irregular::Source::whole(weights, {kernel.width, kernel.height, kernel.channels})},
            .scalars = {static_cast<int>(!image.type().is_float())},
            .type = Float(64),
            .equivalent = direct(x, y, c)}
            .define(name + "_fourier");
    return image.with(name, cast(direct.types()[0], exact(x, y, c))).func;
}

} // namespace tilewright
