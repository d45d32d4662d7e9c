// How far a result may lie from the exact one, from what each operator declares.
#pragma once

#include "tests/support/draws.h"

#include <numeric>

namespace tilewright::test {

/// The largest result that the input's range allows.
template <Operator Op>
double full_scale(const Op &op, tw_type type) {
    const double span = span_of(type);
    if constexpr (std::is_same_v<Op, Sobel>) {
        return span * std::pow(4, std::max(op.size - 1, 2));
    } else if constexpr (std::is_same_v<Op, Convolve>) {
        const std::vector<double> weights = reference::Image(op.kernel).samples;
        return span * std::accumulate(weights.begin(), weights.end(), 0.0,
                                      [](double sum, double w) { return sum + std::abs(w); });
    } else if constexpr (std::is_same_v<Op, Harris>) {
        // A derivative reaches about half of 2^(aperture - 1) of the range.
        return std::pow((type == TW_F32 ? span : 1) * std::pow(2, std::max(op.aperture, 3) - 2), 4);
    } else if constexpr (std::is_same_v<Op, MatchTemplate>) {
        return op.method % 2 == 1 ? 1
                                  : span * span * op.pattern.width * op.pattern.height * op.pattern.channels;
    } else {
        return span;
    }
}

template <Operator Op>
double tolerance_of(const Op &op, tw_type input, tw_type result) {
    if (result == TW_F32) {
        return Op::info.float_tolerance * full_scale(op, input);
    }
    if constexpr (std::is_same_v<Op, Convolve>) {
        const auto is_fraction = [](double weight) { return std::fmod(weight * 256, 1) != 0; };
        return std::ranges::any_of(reference::Image(op.kernel).samples, is_fraction) ? 1 : 0;
    }
    return 0;
}

} // namespace tilewright::test
