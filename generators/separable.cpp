#include "generators/separable.h"

#include "generators/irregular.h"
#include "generators/values.h"

#include <bit>
#include <cmath>
#include <map>

namespace tilewright {

using namespace Halide;
using namespace vars;

constexpr int longest_unrolled_radius = 15;

Taps Taps::make(const Expr &radius, const std::string &function, const std::vector<Expr> &arguments,
                const Fill &fill) {
    Taps taps{.radius = radius, .weights = {}, .table = Func()};
    const auto known = static_cast<int>(fixed_or(radius, longest_unrolled_radius + 1));
    if (known <= longest_unrolled_radius &&
        std::ranges::all_of(arguments, [](const Expr &argument) { return fixed(argument).has_value(); })) {
        taps.radius = known;
        taps.weights.resize((2 * known) + 1);
        fill(taps.weights);
    } else {
        taps.table =
            Irregular{
                .function = function, .scalars = arguments, .type = Float(64), .extents = {(2 * radius) + 1}}
                .define("taps");
    }
    return taps;
}

Expr sum_of(const std::vector<std::pair<double, Expr>> &terms, Type type) {
    // Samples whose weights differ only in sign are added first, and share one multiplication.
    const auto accumulate = [](Expr &total, const Expr &term, bool negative) {
        if (total.defined()) {
            total = negative ? total - term : total + term;
        } else {
            total = negative ? -term : term;
        }
    };
    std::map<double, Expr> by_weight;
    for (const bool negative : {false, true}) {
        for (const auto &[weight, sample] : terms) {
            if (weight != 0 && (weight < 0) == negative) {
                accumulate(by_weight[std::abs(weight)], cast(type, sample), negative);
            }
        }
    }
    Expr total;
    for (const auto &[weight, samples] : by_weight) {
        accumulate(total, weight == 1 ? samples : samples * Internal::make_const(type, weight), false);
    }
    return total.defined() ? total : Internal::make_zero(type);
}

Range filtered(Range samples, const std::vector<double> &weights) {
    Range sums{0, 0};
    for (const double weight : weights) {
        sums.min += weight * (weight < 0 ? samples.max : samples.min);
        sums.max += weight * (weight < 0 ? samples.min : samples.max);
    }
    return sums;
}

int drop_common_bits(std::vector<double> &weights, int most) {
    unsigned all = 1U << most;
    for (const double weight : weights) {
        all |= static_cast<unsigned>(std::abs(weight));
    }
    const int common = weights.empty() ? 0 : std::countr_zero(all);
    for (double &weight : weights) {
        weight = std::ldexp(weight, -common);
    }
    return common;
}

Func weighted_sum(const Taps &taps, const std::function<Expr(const Expr &)> &sample, Type type,
                  const std::string &name) {
    Func sum(name);
    if (!taps.weights.empty()) {
        std::vector<std::pair<double, Expr>> terms;
        for (int offset = -static_cast<int>(taps.weights.size() / 2); const double weight : taps.weights) {
            terms.emplace_back(weight, sample(offset++));
        }
        sum(x, y, c) = sum_of(terms, type);
        return sum;
    }
    Func weight(name + "_weights");
    weight(x) = cast(type, taps.table(x + taps.radius));
    const auto at = [&](const Expr &offset) { return cast(type, sample(offset)); };
    const auto both_sides = [&](const Expr &offset) {
        return taps.symmetric ? weight(offset) * (at(-offset) + at(offset))
                              : (weight(-offset) * at(-offset)) + (weight(offset) * at(offset));
    };
    Expr total = weight(0) * at(0);
    const double radius = fixed_or(taps.radius, HUGE_VAL);
    for (int offset = 1; offset <= radius && radius <= longest_unrolled_radius; ++offset) {
        total += both_sides(offset);
    }
    sum(x, y, c) = total;
    if (radius > longest_unrolled_radius) {
        sum(x, y, c) += both_sides(RDom(1, taps.radius));
    }
    return sum;
}

Func separable(const Func &extended, const SeparableFilter &filter, const std::string &name) {
    const Func rows = weighted_sum(
        filter.along_x, [&](const Expr &dx) { return extended(x + dx, y, c); }, filter.row_type,
        name + "_rows");
    return weighted_sum(
        filter.along_y, [&](const Expr &dy) { return rows(x, y + dy, c); }, filter.type, name + "_columns");
}

} // namespace tilewright
