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

/// Where `value` is at `most` a small number, one multiplication of 16 bits may do.
Expr divide_down(const Expr &value, int divisor, double most) {
    for (int shift = 0; shift < 8; ++shift) {
        const double scale = std::ldexp(1, 16 + shift);
        const double factor = std::ceil(scale / divisor);
        if (factor < 65536 && ((factor * divisor) - scale) * most < scale) {
            return mul_shift_right(value, Internal::make_const(UInt(16), factor), 16) >> shift;
        }
    }
    return value / divisor;
}

/// OpenCV turns from f32 to f64 where its sums would outgrow 32 bits.
int largest_f32_area(Type type) {
    return 1 << (31 - type.bits() + (type.is_int() ? 1 : 0));
}

/// Above small sizes, OpenCV multiplies once, in `real`. Only the same IEEE product breaks ties as it does.
Expr divide_in(Type real, const Expr &sum, const Expr &area) {
    const Expr mean = cast(real, sum) * cast(real, 1 / cast<double>(area));
    return sum.type().is_float() ? mean : cast<int>(round(mean));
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
        return input.with("box", divide_in(type, sum, area));
    }
    Expr mean = divide_in(Float(32), sum, area);
    if (type == UInt(8) && largest <= largest_small_size) {
        const auto known = static_cast<int>(fixed_or(area, 0));
        mean =
            known % 2 == 1 ? divide_down(sum + (known / 2), known, 255.5 * known) : divide_small(sum, area);
    } else if (largest * largest > largest_f32_area(type)) {
        mean = choose(area > largest_f32_area(type), divide_in(Float(64), sum, area), mean);
        // Small sizes come here too, when the pipeline has run out of forks.
        if (type == UInt(8)) {
            mean = choose(size <= largest_small_size, cast<int>(divide_small(sum, area)), mean);
        }
    }
    return input.with("box", cast(type, mean));
}

} // namespace tilewright
