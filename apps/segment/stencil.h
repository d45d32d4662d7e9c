// What the generators share: a voxel's neighbours, in 2-D or 3-D and at the volume's faces, and its speed.
#pragma once

#include "apps/segment/field.h"

#include <Halide.h>

namespace tilewright::segment {

using Halide::Expr;
using Halide::Func;

/// A value at an offset from the voxel in question.
using Around = std::function<Expr(const Point &)>;

inline Around around(const Func &func, const std::vector<Halide::Var> &at) {
    return [=](const Point &offset) {
        return Expr(func(at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]));
    };
}

inline Point moved(Point offset, int axis, int by) {
    offset[axis] += by;
    return offset;
}

inline Expr square(const Expr &e) {
    return e * e;
}

/// A generator over a list of blocks.
template <typename Self>
class BlockGenerator : public Halide::Generator<Self> { // NOLINT(bugprone-crtp-*): other bases come between.
public:
    Halide::GeneratorParam<int> axes{"axes", 3};
    /// The volume's first and last voxel along each axis, counted from the block's origin.
    Halide::GeneratorInput<Halide::Buffer<std::int16_t, 2>> bounds{"bounds"};

protected:
    std::vector<Halide::Var> at{Halide::Var("x"), Halide::Var("y"), Halide::Var("z")};

    Around near(const Func &func) const { return around(func, at); }

    /// Whether the volume goes on past this voxel, on the side -1 or 1.
    Expr goes_on(int axis, int side) {
        const Expr here = Halide::cast<std::int16_t>(at[axis]);
        return side < 0 ? here > bounds(2 * axis, 0) : here < bounds((2 * axis) + 1, 0);
    }

    Expr is_in_volume() {
        Expr all = Halide::Internal::const_true();
        for (int axis = 0; axis < axes; ++axis) {
            const Expr here = Halide::cast<std::int16_t>(at[axis]);
            all = all && here >= bounds(2 * axis, 0) && here <= bounds((2 * axis) + 1, 0);
        }
        return all;
    }

    /// One voxel along. At a face of the volume that is the voxel itself, as in ITK.
    Around next(const Around &value, int axis, int side) {
        return [value, axis, side, exists = goes_on(axis, side)](const Point &offset) {
            return select(exists, value(moved(offset, axis, side)), value(offset));
        };
    }

    /// Twice the central difference.
    Around across(const Around &value, int axis) {
        return [after = next(value, axis, 1), before = next(value, axis, -1)](const Point &offset) {
            return after(offset) - before(offset);
        };
    }

    /// The sum of term(axis).
    Expr over_axes(const std::function<Expr(int)> &term) {
        Expr total = term(0);
        for (int axis = 1; axis < axes; ++axis) {
            total += term(axis);
        }
        return total;
    }
};

/// The distance from the interval's nearer end, which is negative outside it.
inline Expr speed_of(const Expr &voxel, const Expr &lower, const Expr &upper, const Expr &if_missing) {
    const Expr value = Halide::cast<float>(voxel);
    const Expr speed = min(value - lower, upper - value);
    return voxel.type().is_float() ? select(value == missing_value, if_missing, speed) : speed;
}

} // namespace tilewright::segment
