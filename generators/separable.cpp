#include "generators/separable.h"

#include "generators/irregular.h"
#include "generators/values.h"

#include <cmath>
#include <map>

namespace tilewright {

using namespace Halide;
using namespace vars;

Taps Taps::make(const Expr &radius, const std::string &function, const std::vector<Expr> &arguments,
                const Fill &fill) {
    constexpr int longest_unrolled_radius = 15;
    Taps taps{.radius = radius, .weights = {}, .table = Func()};
    const auto known = static_cast<int>(fixed_or(radius, longest_unrolled_radius + 1));
    if (known <= longest_unrolled_radius &&
        std::ranges::all_of(arguments, [](const Expr &argument) { return fixed(argument).has_value(); })) {
        taps.radius = known;
        taps.weights.resize((2 * known) + 1);
        fill(taps.weights);
    } else {
        taps.table = irregular("taps", function, {}, arguments, Float(64), {(2 * radius) + 1});
    }
    return taps;
}

Func weighted_sum(const Taps &taps, const std::function<Expr(const Expr &)> &sample, Type type,
                  const std::string &name) {
    Func sum(name);
    if (taps.weights.empty()) {
        Func weight(name + "_weights");
        weight(x) = cast(type, taps.table(x));
        const RDom r(0, (2 * taps.radius) + 1);
        sum(x, y, c) += weight(r) * cast(type, sample(r - taps.radius));
        return sum;
    }

    // Samples whose weights differ only in sign are added first, and share one multiplication.
    const auto accumulate = [](Expr &total, const Expr &term, bool negative) {
        if (total.defined()) {
            total = negative ? total - term : total + term;
        } else {
            total = negative ? -term : term;
        }
    };
    const int radius = static_cast<int>(taps.weights.size()) / 2;
    std::map<double, Expr> by_weight;
    for (int offset = radius; offset >= -radius; --offset) {
        if (const double weight = taps.weights[radius + offset]; weight != 0) {
            accumulate(by_weight[std::abs(weight)], cast(type, sample(offset)), weight < 0);
        }
    }
    Expr total;
    for (const auto &[weight, samples] : by_weight) {
        accumulate(total, weight == 1 ? samples : samples * Internal::make_const(type, weight), false);
    }
    sum(x, y, c) = total.defined() ? total : Internal::make_zero(type);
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
