// Each score comes from three sums: the correlation, and the window's samples and their squares. For integers
// those are exact, and so are the differences between them, which is where precision is usually lost.
#include "generators/correlation.h"
#include "generators/error.h"
#include "generators/stages.h"
#include "generators/windows.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

/// Above this many pixels in the template, the Fourier transform is quicker.
constexpr int most_direct_pixels = 36;
constexpr int most_direct_byte_pixels = 600;
/// Up to this many, every sum of products of bytes fits an i32.
constexpr int most_narrow_samples = 1 << 15;

/// Over a window or the template, and over all channels.
struct Moments {
    Expr squares; ///< The sum of squares.
    Expr spread;  ///< The same about each channel's mean, times the count of pixels.
};

/// The sum over the channels of `term`, which is in terms of vars::c.
Expr over_channels(const Expr &term, const Expr &channels, const std::string &name) {
    Func terms(name + "_terms");
    terms(x, y, c) = term;
    if (const double count = fixed_or(channels, 5); count <= 4) {
        Expr total = terms(x, y, 0);
        for (int channel = 1; channel < count; ++channel) {
            total += terms(x, y, channel);
        }
        return total;
    }
    Func total(name);
    total(x, y) += terms(x, y, RDom(0, channels));
    return total(x, y);
}

/// From each channel's sum and sum of squares.
Moments moments_of(const Expr &sum, const Expr &squares, const Expr &pixels, const Expr &channels,
                   const std::string &name) {
    return {.squares = over_channels(squares, channels, name + "_squares"),
            .spread = over_channels((pixels * squares) - (sum * sum), channels, name + "_spread")};
}

Expr score(const Expr &method, const Expr &product, const Expr &covariance, const Moments &window,
           const Moments &pattern, const Expr &pixels, bool rounded) {
    // Floats leave a flat window a spread of rounding errors.
    const auto root_spread = [&](const Moments &of) {
        return sqrt(cast<float>(
            rounded ? select(of.spread <= pixels * of.squares * Expr(0x1p-45), 0, of.spread) : of.spread));
    };
    const Expr difference = cast<float>(max(window.squares + pattern.squares - (2 * product), 0));
    const auto is = [&](tw_method wanted) { return method == static_cast<int>(wanted); };
    const Expr value =
        choose(is(TW_SQDIFF) || is(TW_SQDIFF_NORMED), difference,
               choose(is(TW_CCORR) || is(TW_CCORR_NORMED), cast<float>(product), cast<float>(covariance)));
    const Expr norm = choose(is(TW_CCOEFF_NORMED), root_spread(window) * root_spread(pattern),
                             sqrt(cast<float>(window.squares)) * sqrt(cast<float>(pattern.squares)));
    const Expr ratio = value / norm;
    const Expr normed =
        select(norm == 0, choose(is(TW_SQDIFF_NORMED), 1.F, 0.F), ratio > 1, 1.F, ratio < -1, -1.F, ratio);
    return choose(is(TW_SQDIFF) || is(TW_CCORR), value,
                  choose(is(TW_CCOEFF), cast<float>(covariance * (1 / pixels)), normed));
}

} // namespace

Image define(const Image &input, const Args<MatchTemplate> &args, Forks &forks) {
    const Type type = at_most_16_bits("match_template", input);
    const auto &[given, literal] = args[&MatchTemplate::pattern];
    if (literal.empty() && given.type() != type) {
        throw UsageError(fmt::format(
            "match_template: the template is {}, but the image is {}; cast one to the other's type",
            name_of(given.type()), name_of(type)));
    }
    Image pattern = given.with("match_pattern", saturate(type, given(x, y, c)));
    pattern.channels = input.channels;
    Expr width =
        checked(input.width - given.width + 1, given.channels == input.channels,
                "match_template: the template has {} channels, but the image has {}; use gray on both",
                {given.channels, input.channels});
    width = checked(width, given.width <= input.width && given.height <= input.height,
                    "match_template: the template is {}x{}, which does not fit in the image of {}x{}",
                    {given.width, given.height, input.width, input.height});
    const Expr pixels = cast<double>(pattern.width) * cast<double>(pattern.height);
    const Expr samples = pixels * cast<double>(input.channels);
    const bool narrow = type == UInt(8) && forks.when(samples <= most_narrow_samples);
    const bool direct = narrow ? forks.when(pixels <= most_direct_byte_pixels)
                               : type != UInt(8) && forks.when(pixels <= most_direct_pixels);
    const Type wide = type.is_float() ? Float(64) : Int(narrow ? 32 : 64);
    const Expr method = forks.among(args[&MatchTemplate::method], {TW_CCOEFF_NORMED});

    Func powers("match_powers");
    const Expr sample = cast(wide, input(x, y, c));
    powers(x, y, c) = {sample, sample * sample};
    const Func columns = fold_rows(powers, {0, pattern.height}, Fold::sum, wide, "match_columns");
    const Func window = fold_columns(columns, {0, pattern.width}, Fold::sum, wide, wide, "match_window");
    const Expr window_sum = cast<double>(window(x, y, c)[0]);

    const RDom r(0, pattern.width, 0, pattern.height);
    const Expr taken = cast<double>(pattern(r.x, r.y, c));
    Func totals("match_pattern_sums");
    totals(c) = {Expr(0.), Expr(0.)};
    totals(c) = {totals(c)[0] + taken, totals(c)[1] + (taken * taken)};
    const Moments of_pattern =
        moments_of(totals(c)[0], totals(c)[1], pixels, input.channels, "match_pattern");
    Func constants("match_constants");
    constants(x, y) = {of_pattern.squares, of_pattern.spread};

    Func sums = narrow ? correlate_bytes(input, pattern, "match_products")
                       : correlate_directly(input, pattern, Float(64), "match_products");
    sums = direct ? sums : correlate_by_fourier(input, pattern, sums, "match_products");
    const Expr product = cast<double>(sums(x, y, 0));
    const Expr covariance =
        (pixels * product) - over_channels(window_sum * totals(c)[0], input.channels, "match_means");
    const Moments of_window =
        moments_of(window_sum, cast<double>(window(x, y, c)[1]), pixels, input.channels, "match_window");

    Image scores = input.with_one_channel("match_template", score(method, product, covariance, of_window,
                                                                  {constants(0, 0)[0], constants(0, 0)[1]},
                                                                  pixels, type != UInt(8)));
    scores.width = width;
    scores.height = input.height - pattern.height + 1;
    return scores;
}

} // namespace tilewright
