#pragma once

#include "apps/stereo/units.h"
#include "generators/image.h"

#include <functional>

namespace tilewright::stereo {

using namespace Halide;               // NOLINT(google-build-using-namespace)
using namespace Halide::ConciseCasts; // NOLINT(google-build-using-namespace)
using vars::c;
using vars::x;
using vars::y;

template <typename T>
using Plane = Buffer<T, 2>;

/// A variance that sensor noise alone would give.
inline constexpr float noise = usual_contrast * usual_contrast / 300.F;

inline Func stage(const std::string &name, const std::vector<Expr> &values) {
    Func func(name);
    func(x, y) = Tuple(values);
    return func;
}

/// term(first) + ... + term(last).
inline Expr sum_of(int first, int last, const std::function<Expr(int)> &term) {
    const int middle = first + ((last - first) / 2);
    return first == last ? term(first) : sum_of(first, middle, term) + sum_of(middle + 1, last, term);
}

inline Expr is_known(const Expr &value) {
    return value != Expr(missing);
}
inline Expr known_if(const Expr &condition, const Expr &value) {
    return select(condition, value, Expr(missing));
}

inline Expr offset_of(const Expr &match) {
    return i16(match);
}
inline Expr score_of(const Expr &match) {
    return i16(match >> 16);
}

/// A u16 that falls from `range` for equal samples to 0 for those that differ by `range`.
inline Expr likeness(const Expr &a, const Expr &b, int range) {
    return saturating_sub(u16(range), absd(a, b));
}

/// Where the parabola through three scores peaks, in pixels from the middle one.
inline Expr peak_of(const Expr &before, const Expr &middle, const Expr &after) {
    return (after - before) / (2 * max(middle - before + (middle - after), 1e-6F));
}

} // namespace tilewright::stereo
