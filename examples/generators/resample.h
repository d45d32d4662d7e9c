// Halving and doubling along the first two dimensions of a Func that has any number.
#pragma once

#include <Halide.h>

namespace examples {

/// One dimension after the other. `tap(at, sample)` gives a point from samples along that dimension.
template <typename Tap>
Halide::Func separably(Halide::Func source, const std::string &name, std::array<int, 2> order, Tap tap) {
    const std::vector<Halide::Var> axes = source.args();
    for (const int d : order) {
        const auto sample = [&](const Halide::Expr &at) -> Halide::Expr {
            std::vector<Halide::Expr> place(axes.begin(), axes.end());
            place[d] = at;
            return source(place);
        };
        Halide::Func next(d == order[1] ? name : name + "_half");
        next(axes) = tap(axes[d], sample);
        source = next;
    }
    return source;
}

/// With the taps 1 3 3 1.
inline Halide::Func halved(const Halide::Func &fine, const std::string &name) {
    return separably(fine, name, {1, 0}, [](const Halide::Expr &i, const auto &at) {
        return (at((2 * i) - 1) + at((2 * i) + 2) + (3 * (at(2 * i) + at((2 * i) + 1)))) * 0.125F;
    });
}

/// Linear, between the two nearest coarse samples.
inline Halide::Func doubled(const Halide::Func &coarse, const std::string &name) {
    return separably(coarse, name, {0, 1}, [](const Halide::Expr &i, const auto &at) {
        const Halide::Expr weight = Halide::select(i % 2 == 0, 0.75F, 0.25F);
        return ((1 - weight) * at((i - 1) / 2)) + (weight * at((i + 1) / 2));
    });
}

} // namespace examples
