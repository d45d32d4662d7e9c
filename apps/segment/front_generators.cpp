// The sparse-field method, computed densely on a block: upkeep of the layers, then the active voxels' update.
#include "apps/segment/stencil.h"

namespace tilewright::segment {
namespace {

using namespace Halide;

Expr fixed_point(int value) {
    return cast<std::int16_t>(value);
}

Expr magnitude(const Expr &e) {
    return cast(e.type(), abs(e));
}

template <typename Self>
class FrontGenerator : public BlockGenerator<Self> {
    friend Self;
    FrontGenerator() = default;

public:
    GeneratorInput<Buffer<std::int16_t, 3>> field{"field"};
    GeneratorInput<Buffer<void, 3>> volume{"volume"};
    GeneratorInput<float> lower{"lower"}, upper{"upper"}, missing_speed{"missing_speed"};

protected:
    /// The function with its first layers. A voxel that has no value lies one layer behind its neighbour that
    /// is nearest to the other side, and so becomes active once that neighbour has left the active layer.
    Func first_layers() {
        const Around stored = this->near(field);
        const Expr own = stored({});
        Expr deepest = fixed_point(far_outside);
        Expr shallowest = fixed_point(far_inside);
        for (int axis = 0; axis < this->axes; ++axis) {
            for (const int side : {-1, 1}) {
                // Beyond the volume, a field stays far outside.
                deepest = max(deepest, stored(moved({}, axis, side)));
                shallowest = min(shallowest, this->next(stored, axis, side)({}));
            }
        }
        // The two ends meet at the edge of a starting mask, and where the front waits for a block to wake.
        const Expr outside = select(deepest == far_inside, fixed_point(half_layer), far + layer - deepest);
        const Expr inside =
            select(shallowest == far_outside, fixed_point(-half_layer), far - layer - shallowest);
        Func first("first");
        first(this->at) = select(!this->is_in_volume(), fixed_point(far), own == far_outside,
                                 min(outside, far), own == far_inside, max(inside, -far), far - own);
        return first;
    }

    Expr speed_at(const std::vector<Expr> &place) {
        return speed_of(volume(place), lower, upper, missing_speed);
    }
};

class Step : public FrontGenerator<Step> {
public:
    /// The weights, times the time step, in layers.
    Input<float> propagation{"propagation"}, curvature{"curvature"};
    /// The shortest spacing, over that of each axis.
    Input<float> scale_x{"scale_x"}, scale_y{"scale_y"}, scale_z{"scale_z"};
    /// 1 to keep the layers in the result, which is then for reading only.
    Input<std::int16_t> keeps_layers{"keeps_layers"};
    Output<Buffer<std::int16_t, 3>> stepped{"stepped"};

    void generate() {
        scale_ = {scale_x, scale_y, scale_z};
        level_ = near(second_layers(first_layers()));
        const Expr own = level_({});
        for (int axis = 0; axis < axes; ++axis) {
            forward_[axis] = next(level_, axis, 1)({}) - own;
            backward_[axis] = own - next(level_, axis, -1)({});
        }
        Func change("change");
        change(at) = clamp(stable_change(), 1.F - half_layer, half_layer - 1.F);
        const Expr rest = select(own > 0, fixed_point(far), fixed_point(-far));
        const Expr kept = select(keeps_layers != 0, own, rest);
        stepped(at) =
            far - select(magnitude(own) <= half_layer, own + cast<std::int16_t>(round(change(at))), kept);
    }

private:
    /// No voxel is more than a layer further from the surface than its neighbours.
    Func second_layers(const Func &first) {
        const Around value = near(first);
        Expr nearest = fixed_point(far);
        for (int axis = 0; axis < axes; ++axis) {
            nearest =
                min(nearest, magnitude(value(moved({}, axis, -1))), magnitude(value(moved({}, axis, 1))));
        }
        Func level("level");
        level(at) = clamp(value({}), -layer - nearest, layer + nearest);
        return level;
    }

    /// The sum of the principal curvatures, times the gradient's length.
    Expr bending() {
        std::array<Expr, 3> first;
        std::array<Expr, 3> second;
        for (int axis = 0; axis < axes; ++axis) {
            first[axis] = cast<float>(forward_[axis] + backward_[axis]) * (scale_[axis] * 0.5F);
            second[axis] = cast<float>(forward_[axis] - backward_[axis]) * square(scale_[axis]);
        }
        const Expr laplacian = over_axes([&](int axis) { return second[axis]; });
        const Expr length = over_axes([&](int axis) { return square(first[axis]); });
        Expr along_normal = over_axes([&](int axis) { return second[axis] * square(first[axis]); });
        Expr least = second[0];
        Expr greatest = second[0];
        for (int i = 1; i < axes; ++i) {
            least = min(least, second[i]);
            greatest = max(greatest, second[i]);
            for (int j = 0; j < i; ++j) {
                const Expr mixed = cast<float>(across(across(level_, i), j)({}));
                along_normal += mixed * (scale_[i] * scale_[j] * 0.5F) * first[i] * first[j];
            }
        }
        // A lone voxel has no gradient. It takes the axis that bends most for its normal, and so can vanish.
        return laplacian - select(length > 0, along_normal / length, laplacian > 0, greatest, least);
    }

    /// The one-sided difference towards the surface, or else the steeper one.
    Expr towards_surface(int axis) {
        const Expr own = level_({});
        const Expr after = own + forward_[axis];
        const Expr before = own - backward_[axis];
        const Expr is_ahead =
            select((after ^ before) < 0, (after ^ own) < 0, abs(forward_[axis]) > abs(backward_[axis]));
        return select(is_ahead, forward_[axis], backward_[axis]);
    }

    /// The speed at the surface's sub-voxel position, and how fast that changes with the voxel's value.
    Tuple surface_speed() {
        Func speed("speed");
        const Expr scaled = speed_at({at.begin(), at.end()}) * propagation;
        speed(at) = volume.type().is_float() ? clamp(scaled, -1e9F, 1e9F) : scaled;

        std::array<Expr, 3> slope;
        for (int axis = 0; axis < axes; ++axis) {
            slope[axis] = towards_surface(axis);
        }
        const Expr inverse = 1 / (over_axes([&](int axis) { return square(cast<float>(slope[axis])); }) + 1);
        const Expr distance = abs(cast<float>(level_({}))) * inverse;
        Around sample = near(speed);
        const Around voxel = sample;
        Expr steepness = 0.F;
        for (int axis = 0; axis < axes; ++axis) {
            const Expr is_after = (slope[axis] ^ level_({})) < 0;
            const auto beside = [=](const Around &value, const Point &offset) {
                return select(is_after, value(moved(offset, axis, 1)), value(moved(offset, axis, -1)));
            };
            const Expr exists = (is_after && goes_on(axis, 1)) || (!is_after && goes_on(axis, -1));
            const Expr share = cast<float>(select(exists, magnitude(slope[axis]), fixed_point(0)));
            steepness += share * abs(beside(voxel, {}) - voxel({}));
            sample = [=, weight = min(share * distance, 1.F)](const Point &offset) {
                const Expr here = sample(offset);
                return here + ((beside(sample, offset) - here) * weight);
            };
        }
        return {sample({}), steepness * inverse};
    }

    Expr upwind_gradient(const Expr &grows) {
        return sqrt(over_axes([&](int axis) {
            const Expr rising = max(select(grows, backward_[axis], forward_[axis]), 0);
            const Expr falling = min(select(grows, forward_[axis], backward_[axis]), 0);
            return (square(cast<float>(rising)) + square(cast<float>(falling))) * square(scale_[axis]);
        }));
    }

    /// A voxel shortens its own step if that would move it by over half a layer, or overshoot its place of
    /// rest. That changes how soon the front gets there, and not where it is.
    Expr stable_change() {
        // Stages of their own keep the chains of dependent instructions short.
        Func sampled("sampled");
        Func bent("bent");
        sampled(at) = surface_speed();
        bent(at) = curvature * bending();
        const Expr speed = sampled(at)[0];
        const Expr steepness = sampled(at)[1];
        const Expr gradient = upwind_gradient(speed > 0);
        const Expr diffusion = 2 * curvature * over_axes([&](int axis) { return square(scale_[axis]); });
        const Expr stiffness = (((abs(speed) * (1.F / half_layer)) + steepness) * gradient) + diffusion;
        return (bent(at) - (speed * gradient)) / max(stiffness, 1.F);
    }

    std::array<Expr, 3> scale_, forward_, backward_;
    Around level_;
};

/// What the host needs to know of a block, as the rows of SurveyRow.
class Survey : public FrontGenerator<Survey> {
public:
    /// The most that a negative speed counts for.
    Input<float> wall_speed{"wall_speed"};
    Output<Buffer<std::int32_t, 3>> surveyed{"surveyed"};

    void generate() {
        const Point block = block_of(axes);
        const Var &x = at[0];
        const RDom r(0, block[1], 0, block[2]);
        const Expr level = first_layers()(x, r.x, r.y);
        const Expr speed = speed_at({x, r.x, r.y});
        const Expr is_at_surface = magnitude(level) < far;
        const Expr weight = mean_weight - 4 + (((x * 3) + (r.x * 5) + (r.y * 7) + (x * r.x)) & 7);

        Func content("content");
        Func places("places");
        Func fastest("fastest");
        content(x) += weight * cast<int>(half_layer - clamp(level, -half_layer, half_layer));
        places(x) = 0;
        places(x) = places(x) | select(is_at_surface, (1 << r.x) | (1 << (r.y + first_z_bit)), 0);
        fastest(x) = 0.F;
        fastest(x) = max(fastest(x), select(is_at_surface, max(speed, min(-speed, wall_speed)), 0.F));
        surveyed(at) = select(at[1] == content_row, content(x), at[1] == places_row, places(x),
                              reinterpret<std::int32_t>(abs(fastest(x))));
    }
};

} // namespace
} // namespace tilewright::segment

// NOLINTBEGIN(bugprone-throwing-static-initialization)
HALIDE_REGISTER_GENERATOR(tilewright::segment::Step, step)
HALIDE_REGISTER_GENERATOR(tilewright::segment::Survey, survey)
// NOLINTEND(bugprone-throwing-static-initialization)
