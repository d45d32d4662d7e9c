// One V-cycle for Poisson's equation -laplace(u) = f with u = 0 at the edges, as in Briggs, Henson and
// McCormick's tutorial: weighted Jacobi sweeps, full weighting down and bilinear interpolation up. The grid's
// spacing is 1.
#include "resample.h"

namespace {

using namespace Halide;

class Multigrid : public Generator<Multigrid> {
public:
    GeneratorParam<int> levels{"levels", 5};
    GeneratorParam<int> sweeps{"sweeps", 3}; ///< On the way down, at the bottom, and on the way up.
    Input<Buffer<float, 2>> input{"input"};  ///< f
    Input<Buffer<float, 2>> guess{"guess"};
    Output<Buffer<float, 2>> output{"output"};

    void generate() {
        output(x_, y_) =
            cycle(BoundaryConditions::repeat_edge(guess), BoundaryConditions::repeat_edge(input), 0)(x_, y_);
        input.set_estimates({{0, 2047}, {0, 2047}});
        guess.set_estimates({{0, 2047}, {0, 2047}});
        output.set_estimates({{0, 2047}, {0, 2047}});
    }

private:
    /// `value` at the level's unknowns, and 0 around them. A coarse point i lies on the fine point 2i + 1.
    Func on_grid(const std::string &name, int level, const Expr &value) {
        const auto inside = [&](const Expr &at, const Expr &size) {
            return at >= 0 && at < ((size + 1) >> level) - 1;
        };
        Func result(name + "_" + std::to_string(level));
        result(x_, y_) = select(inside(x_, input.width()) && inside(y_, input.height()), likely(value), 0);
        return result;
    }

    [[nodiscard]] Expr residual(const Func &u, const Func &f) const {
        return f(x_, y_) + u(x_ - 1, y_) + u(x_ + 1, y_) + u(x_, y_ - 1) + u(x_, y_ + 1) - (4 * u(x_, y_));
    }

    Func smoothed(Func u, const Func &f, const std::string &name, int level) {
        constexpr float weight = 0.8F / 4;
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            u = on_grid(name + std::to_string(sweep), level,
                        u.defined() ? u(x_, y_) + (weight * residual(u, f)) : weight * f(x_, y_));
        }
        return u;
    }

    /// With no `start`, it starts from 0.
    Func cycle(const Func &start, const Func &f, int level) {
        Func u = smoothed(start.defined() ? on_grid("start", level, start(x_, y_)) : start, f, "down", level);
        if (level + 1 == levels) {
            return u;
        }
        // The coarse spacing is twice the fine, so its right-hand side is four times the weighted mean.
        const std::string number = std::to_string(level + 1);
        const Func coarse_f =
            examples::separably(on_grid("residual", level, residual(u, f)), "f_" + number, {1, 0},
                                [](const Expr &i, const auto &at) {
                                    return at((2 * i) + 1) + (0.5F * (at(2 * i) + at((2 * i) + 2)));
                                });
        const Func error = examples::separably(
            cycle(Func(), coarse_f, level + 1), "error_" + number, {0, 1},
            [](const Expr &i, const auto &at) { return 0.5F * (at((i - 1) / 2) + at(i / 2)); });
        return smoothed(on_grid("corrected", level, u(x_, y_) + error(x_, y_)), f, "up", level);
    }

    Var x_{"x"}, y_{"y"};
};

} // namespace

HALIDE_REGISTER_GENERATOR(Multigrid, multigrid)
