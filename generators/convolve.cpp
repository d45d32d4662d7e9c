#include "generators/correlation.h"
#include "generators/error.h"
#include "generators/irregular.h"
#include "generators/separable.h"
#include "generators/stages.h"
#include "runtime/irregular/kernel.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

/// Above this many taps, the Fourier transform is quicker.
constexpr int most_direct_taps = 200;

/// A fixed kernel as straight-line code, if it has few taps or its sums fit 16 bits.
Expr fixed_sum(const Func &shifted, std::vector<double> weights, int width, Type type) {
    constexpr int few_taps = 9;
    if (weights.empty()) {
        return {};
    }
    int shift = 0;
    Type sum = type;
    if (!type.is_float()) {
        shift = runtime::quantise_kernel(weights, type.bits());
        if (shift < 0) {
            throw UsageError(fmt::format("convolve: {}", runtime::kernel_refusal));
        }
        shift -= drop_common_bits(weights, shift);
        const auto [low, high] = filtered(Range::of(type), weights);
        sum = narrowest_integer({low, high + std::ldexp(1, shift)}, 16).value_or(Int(64));
    }
    const auto taps = std::ssize(weights) - std::ranges::count(weights, 0);
    if (taps > (sum.bits() == 16 ? most_direct_taps : few_taps)) {
        return {};
    }
    std::vector<std::pair<double, Expr>> terms;
    terms.reserve(weights.size());
    for (int i = 0; i < std::ssize(weights); ++i) {
        terms.emplace_back(weights[i], shifted(x + (i % width), y + (i / width), c));
    }
    return type.is_float() ? sum_of(terms, sum)
                           : saturate(type, shift_rounding_to_even(sum_of(terms, sum), shift));
}

} // namespace

Image define(const Image &input, const Args<Convolve> &args, Forks &forks) {
    const Type type = at_most_16_bits("convolve", input);
    const auto &[given, samples] = args[&Convolve::kernel];
    Expr width = checked(given.width, given.channels == 1,
                         "convolve: the kernel has {} channels; give it one", {given.channels});
    Expr height = given.height;
    width =
        checked(width, max(width, height) <= largest_window,
                fmt::format("convolve: the kernel is {{}}x{{}}; each side may be up to {}", largest_window),
                {width, height});
    for (const int usual : {3, 5}) {
        if (!fixed(width) && forks.when(width == usual && height == usual)) {
            width = height = usual;
        }
    }

    const Func extended = extend(input, Border::of(args), width / 2, height / 2, "convolve_border");
    const Image shifted = input.with("convolve_window", extended(x - (width / 2), y - (height / 2), c));
    if (const Expr plain = fixed_sum(shifted.func, samples, static_cast<int>(fixed_or(width, 1)), type);
        plain.defined()) {
        return input.with("convolve", plain);
    }

    // Whole weights, with their count of fraction bits after the end of the first row.
    Image kernel = given.with_one_channel("convolve_kernel", cast<float>(given(x, y, 0)));
    kernel.width = width;
    kernel.height = height;
    Type sum = type;
    Func table;
    if (!type.is_float()) {
        table = Irregular{.function = "tw_rt2_quantise_kernel",
                          .sources = {Irregular::Source::whole(kernel.func, {width, height, 1})},
                          .scalars = {type.bits()},
                          .type = Int(32),
                          .extents = {width + 1, height}}
                    .define("convolve_weights");
        kernel = kernel.with("convolve_weight", table(x, y));
        sum = Int(4 * type.bits());
    }
    const bool direct = forks.when(width * height <= most_direct_taps);
    // A float sum of very many terms needs the further bits.
    Func sums =
        correlate_directly(shifted, kernel, direct || !type.is_float() ? sum : Float(64), "convolve_sums");
    sums = direct ? sums : correlate_by_fourier(shifted, kernel, sums, "convolve_sums");
    const Expr total = cast(sum, sums(x, y, c));
    return input.with(
        "convolve", type.is_float() ? total : saturate(type, shift_rounding_to_even(total, table(width, 0))));
}

} // namespace tilewright
