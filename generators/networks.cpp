#include "generators/networks.h"

namespace tilewright {
namespace {

Sorted every_other(const Sorted &values, std::size_t first) {
    Sorted taken;
    for (std::size_t i = first; i < values.size(); i += 2) {
        taken.push_back(values[i]);
    }
    return taken;
}

} // namespace

Sorted merge(const Sorted &a, const Sorted &b) {
    if (a.empty() || b.empty()) {
        return a.empty() ? b : a;
    }
    if (a.size() == 1 && b.size() == 1) {
        return {min(a[0], b[0]), max(a[0], b[0])};
    }
    const Sorted even = merge(every_other(a, 0), every_other(b, 0));
    const Sorted odd = merge(every_other(a, 1), every_other(b, 1));
    Sorted all{even[0]};
    for (std::size_t i = 0; i < odd.size() || i + 1 < even.size(); ++i) {
        const Sorted pair = merge(i < odd.size() ? Sorted{odd[i]} : Sorted{},
                                  i + 1 < even.size() ? Sorted{even[i + 1]} : Sorted{});
        all.insert(all.end(), pair.begin(), pair.end());
    }
    return all;
}

Sorted sort(const std::vector<Expr> &values) {
    const auto middle = values.begin() + (std::ssize(values) / 2);
    return values.size() < 2 ? values : merge(sort({values.begin(), middle}), sort({middle, values.end()}));
}

Expr of_rank(const Sorted &a, const Sorted &b, int rank) {
    // The least, over each way to take rank + 1 values from the two fronts, of the greatest value taken.
    Expr least = a[rank];
    for (int i = 0; i < std::ssize(b); ++i) {
        least = min(least, max(a[rank - 1 - i], b[i]));
    }
    return least;
}

} // namespace tilewright
