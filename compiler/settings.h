// The values of one call, as the compiler sees them beforehand.
#pragma once

#include "schedules/graph.h"

namespace tilewright {

/// From a number, or from one of the scalar's words. Throws UsageError.
double setting_value(const Algorithm::Scalar &scalar, const std::string &setting);

struct Arguments {
    std::vector<double> scalars;
    std::vector<std::array<int, 3>> sizes; ///< The width, height and channels of each input.
};

/// Infinite if `e` depends on more than these.
double value_in(const Graph &graph, const Arguments &call, const Expr &e);

/// The place of the variant that the call takes, among some for one sample type.
std::size_t variant_for(const std::vector<Algorithm> &variants, const Arguments &call);

} // namespace tilewright
