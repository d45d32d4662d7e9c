// ITK's edge term: the Laplacian of the volume after Perona and Malik's diffusion.
#include "apps/segment/stencil.h"

namespace tilewright::segment {
namespace {

using namespace Halide;

template <typename Self>
class EdgeGenerator : public BlockGenerator<Self> {
    friend Self;
    EdgeGenerator() = default;

public:
    GeneratorInput<Buffer<float, 3>> smooth{"smooth"};
    /// The least finite value, which missing voxels take.
    GeneratorInput<float> least{"least"};
    /// One over each spacing.
    GeneratorInput<float> scale_x{"scale_x"}, scale_y{"scale_y"}, scale_z{"scale_z"};

protected:
    Expr scale(int axis) { return std::array<Expr, 3>{scale_x, scale_y, scale_z}[axis]; }

    Around values() {
        return [given = this->near(smooth), floor = Expr(least)](const Point &offset) {
            return max(given(offset), floor);
        };
    }

    Around derivative(int axis) {
        return [twice = this->across(values(), axis), half = scale(axis) * 0.5F](const Point &offset) {
            return twice(offset) * half;
        };
    }
};

/// The sum of the squared gradient over each column of a block.
class Energy : public EdgeGenerator<Energy> {
public:
    Output<Buffer<float, 3>> sums{"sums"};

    void generate() {
        Func squared("squared");
        squared(at) =
            select(is_in_volume(), over_axes([&](int axis) { return square(derivative(axis)({})); }), 0.F);
        const RDom r(0, block_of(axes)[1], 0, block_of(axes)[2]);
        sums(at) = sum(squared(at[0], r.x, r.y));
    }
};

class Diffuse : public EdgeGenerator<Diffuse> {
public:
    /// The conductance is the exponential of this times the squared gradient.
    Input<float> falloff{"falloff"};
    Input<float> time_step{"time_step"};
    Output<Buffer<float, 3>> diffused{"diffused"};

    void generate() {
        const Around value = values();
        const Expr inflow = over_axes([&](int axis) {
            const Expr rise = (value(moved({}, axis, 1)) - value({})) * scale(axis);
            Expr squared = square(rise);
            for (int other = 0; other < axes; ++other) {
                if (other != axis) {
                    const Around sideways = derivative(other);
                    squared += square(sideways({}) + sideways(moved({}, axis, 1))) * 0.25F;
                }
            }
            // Through the face between a voxel and the next.
            Func flux("flux");
            flux(at) = select(goes_on(axis, 1), rise * fast_exp(max(squared * falloff, -80.F)), 0.F);
            return near(flux)({}) - select(goes_on(axis, -1), near(flux)(moved({}, axis, -1)), 0.F);
        });
        diffused(at) = value({}) + (inflow * time_step);
    }
};

class EdgeSpeed : public EdgeGenerator<EdgeSpeed> {
public:
    Input<Buffer<float, 3>> volume{"volume"};
    Input<float> lower{"lower"}, upper{"upper"}, missing_speed{"missing_speed"}, weight{"weight"};
    Output<Buffer<float, 3>> speed{"speed"};

    void generate() {
        const Around value = values();
        const Expr laplacian = over_axes([&](int axis) {
            const Expr rise =
                (next(value, axis, 1)({}) - value({})) + (next(value, axis, -1)({}) - value({}));
            return rise * square(scale(axis));
        });
        const Expr edge = select(volume(at) == missing_value, 0.F, weight * laplacian);
        speed(at) =
            clamp(speed_of(volume(at), lower, upper, missing_speed) + edge, -largest_value, largest_value);
    }
};

} // namespace
} // namespace tilewright::segment

// NOLINTBEGIN(bugprone-throwing-static-initialization)
HALIDE_REGISTER_GENERATOR(tilewright::segment::Energy, energy)
HALIDE_REGISTER_GENERATOR(tilewright::segment::Diffuse, diffuse)
HALIDE_REGISTER_GENERATOR(tilewright::segment::EdgeSpeed, edge_speed)
// NOLINTEND(bugprone-throwing-static-initialization)
