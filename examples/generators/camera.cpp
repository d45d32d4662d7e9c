// From a sensor's 10-bit GRBG mosaic to sRGB, in the steps of the Frankencamera (Adams and others, 2010): hot
// pixels, demosaicing along edges, a colour matrix and a tone curve.
#include <Halide.h>

namespace {

using namespace Halide;

class Camera : public Generator<Camera> {
public:
    Input<Buffer<std::uint16_t, 2>> input{"input"};
    Input<float> gamma{"gamma"};
    Input<int> black_level{"black_level"};
    Output<Buffer<std::uint8_t, 3>> output{"output"};

    void generate() {
        constexpr int white = 1023;
        const Func edged = BoundaryConditions::mirror_interior(input);
        Func raw("raw");
        raw(x_, y_) = cast<std::int16_t>(edged(x_, y_) >> 6);
        Func calm("calm");
        calm(x_, y_) =
            min(raw(x_, y_), max(raw(x_ - 2, y_), raw(x_ + 2, y_), raw(x_, y_ - 2), raw(x_, y_ + 2)));
        const Func rgb = demosaic(calm);

        // In 256ths.
        constexpr std::array<std::array<int, 3>, 3> matrix{
            {{427, -69, -102}, {-91, 405, -58}, {-18, -150, 424}}};
        std::vector<Expr> rows;
        for (const auto &row : matrix) {
            const auto term = [&](int i) { return cast<int>(rgb(x_, y_)[i]) * row[i]; };
            rows.push_back(cast<std::int16_t>((term(0) + term(1) + term(2)) >> 8));
        }
        Func corrected("corrected");
        corrected(x_, y_, c_) = mux(c_, rows);

        Func curve("curve");
        const Expr linear = clamp(cast<float>(x_ - black_level) / (white - black_level), 0.F, 1.F);
        curve(x_) = cast<std::uint8_t>((255 * pow(linear, 1 / gamma)) + 0.5F);
        output(x_, y_, c_) = curve(clamp(corrected(x_, y_, c_), 0, white));
        output.dim(2).set_bounds(0, 3);

        input.set_estimates({{0, 2592}, {0, 1968}});
        gamma.set_estimate(2.2F);
        black_level.set_estimate(25);
        output.set_estimates({{0, 2592}, {0, 1968}, {0, 3}});
    }

private:
    /// Works on the four planes of the mosaic, each of half its size.
    [[nodiscard]] Func demosaic(const Func &mosaic) const {
        const Var &x = x_;
        const Var &y = y_;
        const auto plane = [&](const char *name, const Expr &value) {
            Func result(name);
            result(x, y) = value;
            return result;
        };
        const auto mean = [](const Expr &a, const Expr &b) { return (a + b + 1) >> 1; };
        const Func gr = plane("green_by_red", mosaic(2 * x, 2 * y));
        const Func red = plane("red", mosaic((2 * x) + 1, 2 * y));
        const Func blue = plane("blue", mosaic(2 * x, (2 * y) + 1));
        const Func gb = plane("green_by_blue", mosaic((2 * x) + 1, (2 * y) + 1));

        // Green comes from the direction in which it changes less.
        const auto smoother = [&](const Expr &a, const Expr &b, const Expr &c, const Expr &d) {
            return select(absd(a, b) < absd(c, d), mean(a, b), mean(c, d));
        };
        const Func green_at_red =
            plane("green_at_red", smoother(gr(x, y), gr(x + 1, y), gb(x, y - 1), gb(x, y)));
        const Func green_at_blue =
            plane("green_at_blue", smoother(gb(x - 1, y), gb(x, y), gr(x, y), gr(x, y + 1)));

        // Red and blue differ from green as they do at the nearest places where they were measured.
        const Func dr = plane("red_excess", red(x, y) - green_at_red(x, y));
        const Func db = plane("blue_excess", blue(x, y) - green_at_blue(x, y));
        const auto over = [](const Expr &green, const Expr &r, const Expr &b) {
            return Tuple(green + r, green, green + b);
        };
        const Tuple at_gr = over(gr(x, y), mean(dr(x - 1, y), dr(x, y)), mean(db(x, y - 1), db(x, y)));
        const Tuple at_red = over(green_at_red(x, y), dr(x, y),
                                  smoother(db(x, y), db(x + 1, y - 1), db(x + 1, y), db(x, y - 1)));
        const Tuple at_blue = over(
            green_at_blue(x, y), smoother(dr(x, y), dr(x - 1, y + 1), dr(x - 1, y), dr(x, y + 1)), db(x, y));
        const Tuple at_gb = over(gb(x, y), mean(dr(x, y), dr(x, y + 1)), mean(db(x, y), db(x + 1, y)));

        const auto spread = [&](const char *name, const Tuple &values) {
            Func quarter(name);
            quarter(x, y) = values;
            return Tuple(quarter(x / 2, y / 2));
        };
        Func rgb("demosaiced");
        rgb(x, y) =
            select(y % 2 == 0, select(x % 2 == 0, spread("at_green_by_red", at_gr), spread("at_red", at_red)),
                   select(x % 2 == 0, spread("at_blue", at_blue), spread("at_green_by_blue", at_gb)));
        return rgb;
    }

    Var x_{"x"}, y_{"y"}, c_{"c"};
};

} // namespace

HALIDE_REGISTER_GENERATOR(Camera, camera)
