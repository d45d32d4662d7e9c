// Filters that are one pass along the rows and one down the columns.
#pragma once

#include "generators/border.h"
#include "generators/values.h"

#include <functional>

namespace tilewright {

/// The weights of a filter along one axis, from -radius to radius.
struct Taps {
    Expr radius;
    std::vector<double> weights; ///< Short, fixed filters, which become straight-line code.
    Func table;                  ///< Any other: f64 weights, indexed from 0.
    bool symmetric = false;      ///< Whether the table reads the same backwards.

    using Fill = std::function<void(std::span<double>)>;

    /// Calls `fill` now if the filter is short and every one of `arguments` is fixed. Otherwise the irregular
    /// stage `function` makes the table, from `arguments`, on each call.
    static Taps make(const Expr &radius, const std::string &function, const std::vector<Expr> &arguments,
                     const Fill &fill);
};

/// The sum of each sample times its fixed weight, as `type`.
Expr sum_of(const std::vector<std::pair<double, Expr>> &terms, Type type);

/// The range of such a sum.
Range filtered(Range samples, const std::vector<double> &weights);

/// Divides whole weights by the power of two that they share, up to 2^most, so that their sums need fewer
/// bits. Gives the exponent.
int drop_common_bits(std::vector<double> &weights, int most);

/// The sum of sample(offset) times its weight, as `type`, over vars::x, y and c.
Func weighted_sum(const Taps &taps, const std::function<Expr(const Expr &)> &sample, Type type,
                  const std::string &name);

struct SeparableFilter {
    Taps along_x, along_y;
    Type row_type, type; ///< Of the sums after the first pass and after both.
};

/// Filters `extended`, an image with a border as wide as the taps.
Func separable(const Func &extended, const SeparableFilter &filter, const std::string &name);

} // namespace tilewright
