// Outliers: flagged, and filled from the good offsets around them.
#include "apps/stereo/generators/common.h"

namespace tilewright::stereo {
namespace {

/// Keeps the matches that score well, that the other image agrees with, and that are not alone.
class Check : public Generator<Check> {
public:
    Input<Plane<std::int32_t>> own{"own"};
    Input<Plane<std::int32_t>> other{"other"};
    Input<int> columns{"columns"};
    Input<int> rows{"rows"};
    Input<int> least{"least"};
    Input<int> most{"most"};
    Output<Plane<std::int16_t>> checked{"checked"};

    void generate() {
        constexpr int least_score = full_score * 15 / 100;
        constexpr int high_score = full_score / 2;

        const Expr match = own(x + frame_columns, y + frame_rows);
        const Expr offset = offset_of(match);
        const Expr there = x + clamp((i32(offset) + (steps / 2)) / steps, least, most);
        const Expr back = other(clamp(there, 0, columns - 1) + frame_columns, y + frame_rows);
        const Expr agrees = there >= 0 && there < columns && back != INT32_MIN &&
                            (absd(offset, -offset_of(back)) <= steps ||
                             (score_of(back) == untried && score_of(match) >= high_score));
        const Func agreed = BoundaryConditions::constant_exterior(
            stage("agreed", {known_if(agrees && score_of(match) >= least_score, offset)}), Expr(missing),
            {{0, columns}, {0, rows}});

        const Expr column = x - frame_columns;
        const Expr row = y - frame_rows;
        const auto alike = [&](int apart, int pixels) {
            return sum_of(0, 8, [&](int i) {
                const Expr neighbour =
                    agreed(column + (((i % 3) - 1) * apart), row + (((i / 3) - 1) * apart));
                return i16(absd(neighbour, agreed(column, row)) <= pixels * steps);
            });
        };
        // Chance gives patches about as large as the pool, with low scores.
        const Expr is_no_chance = score_of(own(x, y)) >= high_score || alike(10, 4) > 3;
        checked(x, y) = known_if(alike(2, 2) > 4 && is_no_chance, agreed(column, row));
    }
};

/// Offsets are in steps.
class Cells : public Generator<Cells> {
public:
    Input<Plane<std::int16_t>> checked{"checked"};
    Output<Buffer<float, 3>> cells{"cells"};

    void generate() {
        constexpr int last = cell_side - 1;
        const auto at = [&](int v) { return checked(x + frame_columns, (y * cell_side) + v + frame_rows); };
        const auto good = [&](int v) { return i16(is_known(at(v))); };
        const auto offset = [&](int v) { return i32(select(is_known(at(v)), at(v), 0)); };
        Expr least = i16(INT16_MAX);
        Expr most(missing);
        for (int v = 0; v <= last; ++v) {
            least = select(is_known(at(v)), min(least, at(v)), least);
            most = max(most, at(v));
        }
        const Func down =
            stage("down", {sum_of(0, last, good), sum_of(0, last, [&](int v) { return good(v) * v; }),
                           sum_of(0, last, [&](int v) { return good(v) * (v * v); }), sum_of(0, last, offset),
                           sum_of(0, last, [&](int v) { return offset(v) * v; }), least, most});

        const auto column = [&](int u, int value) -> Expr { return down((x * cell_side) + u, y)[value]; };
        const auto across = [&](int value, int power) {
            return f32(sum_of(
                0, last, [&](int u) { return column(u, value) * static_cast<int>(std::pow(u, power)); }));
        };
        least = column(0, 5);
        most = column(0, 6);
        for (int u = 1; u <= last; ++u) {
            least = min(least, column(u, 5));
            most = max(most, column(u, 6));
        }
        const Func sums =
            stage("sums", {across(0, 0), f32(least), f32(most), across(0, 1), across(1, 0), across(0, 2),
                           across(1, 1), across(2, 0), across(3, 0), across(3, 1), across(4, 0)});
        cells(x, y, c) = mux(c, Tuple(sums(x, y)));
    }
};

/// The sums of a least-squares fit of o to u and v.
struct Moments {
    Expr count, u, v, uu, uv, vv, o, uo, vo;

    static Moments of(const std::vector<Expr> &all) {
        return {all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7], all[8]};
    }
    [[nodiscard]] std::vector<Expr> all() const { return {count, u, v, uu, uv, vv, o, uo, vo}; }
    [[nodiscard]] Moments transposed() const { return {count, v, u, vv, uv, uu, o, vo, uo}; }

    /// With `du` added to each u.
    [[nodiscard]] Moments moved(const Expr &du) const {
        return {count, u + (du * count), v, uu + (du * ((2 * u) + (du * count))), uv + (du * v), vv,
                o,     uo + (du * o),    vo};
    }

    /// The plane's value at (0, 0), and its slopes. They lean to 0 where the points lie along a line.
    [[nodiscard]] std::vector<Expr> plane() const {
        const Expr share = 1 / max(count, 1);
        const Expr mean_u = u * share;
        const Expr mean_v = v * share;
        const Expr across = uu - (u * mean_u) + max(count, 1);
        const Expr down = vv - (v * mean_v) + max(count, 1);
        const Expr mixed = uv - (u * mean_v);
        const Expr along_u = uo - (o * mean_u);
        const Expr along_v = vo - (o * mean_v);
        const Expr inverse = 1 / ((across * down) - (mixed * mixed));
        const Expr slope_u = ((along_u * down) - (along_v * mixed)) * inverse;
        const Expr slope_v = ((along_v * across) - (along_u * mixed)) * inverse;
        return {(o * share) - (slope_u * mean_u) - (slope_v * mean_v), slope_u, slope_v};
    }
};

/// For each cell, the plane through the smallest window around it that has enough good offsets. Where none
/// has, its value is `missing`.
class Planes : public Generator<Planes> {
public:
    Input<Buffer<float, 3>> cells{"cells"};
    Output<Buffer<float, 3>> planes{"planes"};

    void generate() {
        std::vector<Expr> sums{cells(x, y, static_cast<int>(cell::count))};
        for (int channel = cell::u; channel < cell::channels; ++channel) {
            sums.emplace_back(cells(x, y, channel));
        }
        const Func one = BoundaryConditions::constant_exterior(stage("one", sums),
                                                               Tuple(std::vector(sums.size(), Expr(0.F))),
                                                               {{0, cells.width()}, {0, cells.height()}});
        // 24 and 120 pixels square.
        const Func near = window(one, 1, 1, "near");
        const Func far = window(near, 2, 3, "far");
        constexpr int enough_near = 9 * cell_side * cell_side / 4;
        constexpr int enough_far = cell_side * cell_side;
        const Expr is_near = near(x, y)[0] >= enough_near;
        const Moments chosen = Moments::of(select(is_near, Tuple(near(x, y)), Tuple(far(x, y))).as_vector());
        std::vector<Expr> plane = chosen.plane();
        for (Expr &part : plane) {
            part = select(chosen.count >= enough_far, part, &part == plane.data() ? missing : 0);
        }
        const Func fitted = stage("fitted", plane);
        planes(x, y, c) = mux(c, Tuple(fitted(x, y)));
    }

private:
    /// The sum of `source` at every `apart`th cell, `reach` times each way.
    static Func window(Func source, int reach, int apart, const std::string &name) {
        for (const bool is_down : {true, false}) {
            std::vector<Expr> total;
            for (int i = -reach * apart; i <= reach * apart; i += apart) {
                const Moments there =
                    Moments::of(Tuple(is_down ? source(x, y + i) : source(x + i, y)).as_vector());
                const Expr by(static_cast<float>(i * cell_side));
                std::vector<Expr> terms =
                    (is_down ? there.transposed().moved(by).transposed() : there.moved(by)).all();
                std::ranges::transform(total, terms, terms.begin(), std::plus());
                total = terms;
            }
            source = stage(name + (is_down ? "_down" : ""), total);
        }
        return source;
    }
};

class Fill : public Generator<Fill> {
public:
    Input<Plane<std::int16_t>> own{"own"};
    Input<Plane<std::int16_t>> checked{"checked"};
    Input<Buffer<float, 3>> planes{"planes"};
    /// Whether the greater of two offsets is the further surface.
    Input<bool> greater_is_further{"greater_is_further"};
    Output<Plane<std::int16_t>> filled{"filled"};

    void generate() {
        constexpr int jump = 3 * steps / 2;
        const Expr left = nearest(-1, "left")(x, y);
        const Expr right = nearest(1, "right")(x, y);
        const Expr further = select(!is_known(left), right, greater_is_further || !is_known(right),
                                    max(left, right), min(left, right));
        const Expr surface = on_planes()(x, y);
        // Between two surfaces, a gap is an occlusion, and a plane would span both.
        const Expr is_occluded = is_known(further) && is_known(surface) &&
                                 (absd(left, right) > jump || absd(surface, further) > jump);
        const Func raw =
            stage("raw", {known_if(is_known(own(x, y)), select(is_known(checked(x, y)), checked(x, y),
                                                               is_occluded, further, surface))});
        filled(x, y) = median(stage("across", {median(raw, 1, 0)}), 0, 1);
    }

private:
    /// The first good offset in a direction along the row.
    Func nearest(int direction, const std::string &name) {
        Func found = checked;
        for (int step = 1; step <= occlusion_reach; step *= 4) {
            Expr first = found(x + (3 * step * direction), y);
            for (int i = 2; i >= 0; --i) {
                const Expr nearer = found(x + (i * step * direction), y);
                first = select(is_known(nearer), nearer, first);
            }
            found = stage(name + "_" + std::to_string(step), {first});
        }
        return found;
    }

    [[nodiscard]] Func on_planes() const {
        const Func all = BoundaryConditions::repeat_edge(planes);
        const Expr cell_x = (x - frame_columns) / cell_side;
        const Func tops =
            stage("tops", {all(cell_x, y, 0) + (all(cell_x, y, 1) * f32(x % cell_side)), all(cell_x, y, 2)});
        const Expr cell_y = (y - frame_rows) / cell_side;
        const Expr value = tops(x, cell_y)[0] + (tops(x, cell_y)[1] * f32(y % cell_side));
        return stage("surface", {i16_sat(i32(round(value)))});
    }

    /// Along one axis. Pixels count by how like this one they look, which keeps edges where the image has
    /// them.
    Expr median(const Func &offsets, int dx, int dy) {
        constexpr int range = 4 * usual_contrast;
        std::vector<Expr> values;
        std::vector<Expr> weights;
        for (int i = -median_reach; i <= median_reach; i += 2) {
            const Expr alike = likeness(own(x + (i * dx), y + (i * dy)), own(x, y), range);
            values.emplace_back(offsets(x + (i * dx), y + (i * dy)));
            weights.push_back(select(is_known(values.back()), ((alike * alike) >> 4) + 64, 0));
        }
        const int last = static_cast<int>(values.size()) - 1;
        const Expr half = (sum_of(0, last, [&](int i) { return weights[i]; }) + 1) / 2;
        Expr result = i16(INT16_MAX);
        for (const Expr &value : values) {
            const Expr below =
                sum_of(0, last, [&](int i) { return select(values[i] <= value, weights[i], 0); });
            result = select(below >= half, min(result, value), result);
        }
        return known_if(is_known(offsets(x, y)), result);
    }
};

} // namespace
} // namespace tilewright::stereo

// NOLINTBEGIN(bugprone-throwing-static-initialization)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Check, check)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Cells, cells)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Planes, planes)
HALIDE_REGISTER_GENERATOR(tilewright::stereo::Fill, fill)
// NOLINTEND(bugprone-throwing-static-initialization)
