#include "generators/stages.h"
#include "generators/windows.h"

#include <cmath>

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

/// Up to this size, OpenCV divides sums of bytes by a multiplication in fixed point.
constexpr int largest_small_size = 16;

/// That division. For odd sizes it gives the nearest value; for even ones, it leans upwards.
Expr divide_small(const Expr &sum, const Expr &area) {
    constexpr int bits = 23;
    const Expr rounds_down = area > 1 && 2 * ((1 << bits) % area) < area;
    const Expr factor = ((1 << bits) / area) + select(rounds_down, 0, 1);
    return (cast<std::uint32_t>(cast<int>(sum) + (area / 2) + select(rounds_down, 1, 0)) *
            cast<std::uint32_t>(factor)) >>
           bits;
}

/// Where `value` has a small `range`, one multiplication of 16 bits may do.
Expr divide_down(const Expr &value, int divisor, Range range) {
    for (int shift = 0; shift < 8 && value.type() == UInt(16); ++shift) {
        const double scale = std::ldexp(1, 16 + shift);
        const double factor = std::ceil(scale / divisor);
        if (factor < 65536 && ((factor * divisor) - scale) * range.max < scale) {
            return mul_shift_right(value, Internal::make_const(UInt(16), factor), 16) >> shift;
        }
    }
    return range.min < 0 ? value / divisor : cast(value.type().with_code(Type::UInt), value) / divisor;
}

/// To the nearest value, with ties to even.
Expr divide(const Expr &sum, const Expr &area, bool is_signed) {
    // An estimate in floats is off by at most one, and the remainder corrects it, whatever the target's
    // floats do.
    const Type type = sum.type().bits() == 64 ? Int(64) : Int(32);
    const Expr divisor = cast(type, area);
    const Expr guess = cast(type, cast<int>(cast<float>(sum) * (1 / cast<float>(area))));
    const Expr twice_rest = 2 * (cast(type, sum) - (guess * divisor));
    const Expr odd = guess & 1;
    return guess +
           select(twice_rest + odd > divisor, cast(type, 1), is_signed && twice_rest - odd < -divisor, -1, 0);
}

} // namespace

Image define(const Image &input, const Args<Box> &args, Forks &forks) {
    const Type type = at_most_16_bits("box", input);
    const Expr size = forks.among(args[&Box::size], {3, 5});

    // The narrowest types for the largest size that comes this way.
    double largest = largest_window;
    const std::vector limits = type == UInt(8) ? std::vector{largest_small_size, 40, 256} : std::vector{181};
    const auto fits = [&](int limit) { return !type.is_float() && forks.when(size <= limit); };
    if (const auto limit = std::ranges::find_if(limits, fits); limit != limits.end()) {
        largest = *limit;
    }
    largest = fixed_or(size, largest);
    const auto holding = [&](double count) {
        const auto [low, high] = Range::of(type);
        return type.is_float() ? type
                               : narrowest_integer({low * count, (high + 0.5) * count}, 16).value_or(Int(64));
    };

    const Run run = Run::centred(size);
    Func sums;
    if (fixed_or(size, HUGE_VAL) <= 7) {
        const Func extended = extend(input, Border::of(args), size / 2, size / 2, "box_border");
        const Func rows =
            fold_columns(extended, run, Fold::sum, holding(largest), holding(largest), "box_rows");
        sums = fold_rows(rows, run, Fold::sum, holding(largest * largest), "box_sums");
    } else {
        // The running sums go first, while the samples are still narrow.
        Border border = Border::of(args);
        const Func tall = extend(input, border, 0, size / 2, "box_border_y");
        const Image summed = input.with(fold_rows(tall, run, Fold::sum, holding(largest), "box_columns"));
        border.value = cast<double>(saturate(type, border.value)) * cast<double>(size);
        const Func columns = extend(summed, border, size / 2, 0, "box_border_x");
        const double part = largest * fixed_or(part_length(static_cast<int>(largest)), 0);
        sums = fold_columns(columns, run, Fold::sum, holding(part), holding(largest * largest), "box_sums");
    }

    const Expr sum = sums(x, y, c);
    const Expr area = size * size;
    if (type.is_float()) {
        return input.with("box", sum * cast(type, 1 / cast<double>(area)));
    }
    Expr mean;
    if (const auto known = static_cast<int>(fixed_or(area, 0)); known % 2 == 1) {
        mean = divide_down(sum + (known / 2), known,
                           {Range::of(type).min * known, (Range::of(type).max + 0.5) * known});
    } else if (type == UInt(8) && largest <= largest_small_size) {
        mean = divide_small(sum, area);
    } else {
        mean = divide(sum, area, type.is_int());
        // Small sizes come here too, when the pipeline has run out of forks.
        if (type == UInt(8) && largest == largest_window) {
            mean = select(size <= largest_small_size, cast(mean.type(), divide_small(sum, area)), mean);
        }
    }
    return input.with("box", cast(type, mean));
}

} // namespace tilewright
