// Sorting networks as Exprs. Only the comparisons that a used result depends on end up in the code.
#pragma once

#include "generators/image.h"

namespace tilewright {

/// In rising order.
using Sorted = std::vector<Expr>;

/// Batcher's odd-even merge, for any two lengths.
Sorted merge(const Sorted &a, const Sorted &b);
Sorted sort(const std::vector<Expr> &values);

/// merge(a, b)[rank], in fewer comparisons. `a` must reach `rank`, and `b` be no longer than that.
Expr of_rank(const Sorted &a, const Sorted &b, int rank);

} // namespace tilewright
