#include "schedules/x86/rows.h"

#include "schedules/interior.h"
#include "schedules/patterns.h"
#include "schedules/x86/points.h"

#include <fmt/format.h>

namespace tilewright::x86 {
namespace {

using namespace ir;

/// Rows too short for a stage's own vectors get narrower ones, of a quarter of its lanes within these limits.
constexpr int fewest_lanes = 4;
constexpr int most_narrow_lanes = 16;
constexpr int max_unrolled_period = 4;
constexpr int max_period = 16;
/// Borders that are wider together are worth vector code of their own.
constexpr int most_scalar_columns = 40;

/// The part of a row that vectors compute, in units of `period` columns, or of samples if `flat`.
struct Span {
    Interval units;
    int period;
    bool flat;
};

class Rows {
public:
    Rows(const Memory &memory, const Stage &stage, const Definitions &definitions, const Bounds &box,
         const StageKnobs &knobs)
        : memory_(memory), stage_(stage), definitions_(definitions), last_(definitions.back()), box_(box),
          knobs_(knobs), repeatable_(stage.is_pure()) {
        const Storage &storage = memory[stage.name];
        if (storage.channels.defined() && last_.is_pure_in(2) &&
            (!is_const(storage.channels) || equal(simplify(extent(box[2])), storage.channels))) {
            channels_ = storage.channels;
        }
    }

    Stmt build() {
        Stmt code = last_.is_pure_in(0) && !packs_bits(stage_) ? interior_and_borders()
                                                               : over_rows(box_[1], scalar_row());
        for (int d = channels_.defined() ? 3 : 2; d < stage_.dimensions; ++d) {
            code = last_.is_pure_in(d) ? loop(name(fmt::format("plane_{}", d)), box_[d], code) : code;
        }
        return code;
    }

private:
    [[nodiscard]] std::string name(const std::string &what) const {
        return fmt::format("{}.{}", stage_.name, what);
    }
    [[nodiscard]] Expr variable(const std::string &what) const { return int_variable(name(what)); }

    [[nodiscard]] Expr channel_count() const { return channels_.defined() ? channels_ : 1; }

    /// One point for each channel, with the outer dimensions at their loops' variables.
    void add_points(std::vector<Point> &points, const Expr &x, const Expr &y,
                    const Expr &channel = {}) const {
        for (int c = 0; c < (channel.defined() ? 1 : as_const_int(channel_count()).value_or(1)); ++c) {
            Point &point = points.emplace_back(Point{{axis_name(0), x}, {axis_name(1), y}});
            for (int d = 2; d < stage_.dimensions; ++d) {
                point[axis_name(d)] = variable(fmt::format("plane_{}", d));
            }
            if (channels_.defined()) {
                point[axis_name(2)] = channel.defined() ? channel : Expr(c);
            }
        }
    }

    /// The reduction loops that compute_points leaves to us.
    [[nodiscard]] Stmt reduced(const Stmt &body) const {
        return definitions_.size() == 1 ? reduction_loops(last_, body) : body;
    }

    [[nodiscard]] Stmt over_rows(const Interval &rows, const Stmt &body) const {
        return last_.is_pure_in(1) ? loop(name("row"), rows, body) : body;
    }

    /// For a scan along x or a scatter, whose points depend on each other, and for words of bits.
    [[nodiscard]] Stmt scalar_row() const {
        std::vector<Point> points;
        add_points(points, variable("column"), variable("row"));
        const auto [invariants, body] =
            compute_points(memory_, stage_, definitions_, points, {name("column")});
        return with_lets(invariants,
                         last_.is_pure_in(0) ? loop(name("column"), box_[0], body) : reduced(body));
    }

    Stmt interior_and_borders() {
        const Interior interior = find_interior(definitions_, 0);
        const Interval inside = Interval::make_intersection(box_[0], interior.range);
        Span span{.units = {}, .period = period_of(interior.definitions, 0, max_period), .flat = false};
        const Storage &own = memory_[stage_.name];
        span.flat = !is_const_one(channel_count()) && own.interleaved &&
                    is_channelwise(interior.definitions, [&](const std::string &source) {
                        return memory_[source].interleaved && equal(memory_[source].channels, own.channels);
                    });
        const Expr samples = span.flat ? channels_ : 1;
        const int wide = units_in(knobs_.lanes, span);
        const int narrow =
            std::min(units_in(std::clamp(knobs_.lanes / 4, fewest_lanes, most_narrow_lanes), span), wide);

        // Vectors take `count` whole periods from `start`, or nothing if not even a narrow one fits.
        Bindings bindings;
        const Expr start = name_it(bindings, name("start"),
                                   min(inside.min + span.period - 1, box_[0].max + 1) / span.period);
        Expr count = (inside.max + 1) / span.period - start;
        count = repeatable_ ? select(count * samples >= narrow, count, 0) : max(count, 0) / wide * wide;
        count = name_it(bindings, name("count"), count);
        span.units = Interval(start * samples, (start + count) * samples - 1);
        const Expr left =
            name_it(bindings, name("left"), select(count > 0, start * span.period - box_[0].min, 0));

        const auto single_row = [&](int units) {
            return
                [=, this](const Definitions &definitions) { return vector_row(definitions, span, units, 1); };
        };
        Stmt vectors;
        if (repeatable_) {
            const int period = row_period(stage_);
            const int height = (knobs_.rows + period - 1) / period * period;
            const auto tile = [&](const Definitions &definitions) {
                return vector_row(definitions, span, wide, height);
            };
            vectors = split_rows(interior.definitions, height, extent(span.units) >= wide, tile,
                                 single_row(narrow));
        } else {
            vectors = over_rows(box_[1], reduced(single_row(wide)(interior.definitions)));
        }
        // Borders go first: by the time that the next stage loads them in a vector, their stores are done.
        Interval scalars = box_[0];
        Expr before = left;
        Stmt wide_sides = block({});
        if (repeatable_ && !stage_.shared_channels.defined() &&
            memory_.columns_outside(stage_.name, interior.range) > most_scalar_columns) {
            const Expr after = box_[0].min + left + count * span.period;
            const int lanes = std::min(knobs_.lanes, most_narrow_lanes);
            wide_sides = vector_borders({box_[0].min, box_[0].min + left - 1}, {after, box_[0].max}, lanes);
            before = select(left >= lanes, 0, left);
            scalars = Interval(box_[0].min + left - before,
                               select(box_[0].max - after + 1 >= lanes, after - 1, box_[0].max));
        }
        return with_lets(bindings, block({wide_sides, borders(scalars, before, count * span.period),
                                          IfThenElse::make(count > 0, vectors)}));
    }

    using RowCode = std::function<Stmt(const Definitions &)>;

    /// Runs `inner` on the rows that meet no border, `height` at a time if `fits`, and `outer` on each other
    /// row. The last of the former overlap those before.
    [[nodiscard]] Stmt split_rows(const Definitions &definitions, int height, const Expr &fits,
                                  const RowCode &inner, const RowCode &outer) const {
        const Interior interior = find_interior(definitions, 1);
        if (interior.range.is_everything() && height == 1 && is_const_one(fits)) {
            return over_rows(box_[1], inner(definitions));
        }
        const Interval inside = Interval::make_intersection(box_[1], interior.range);
        Bindings bindings;
        const int period = height > 1 ? row_period(stage_) : 1;
        const Expr top = name_it(bindings, name("top"), (inside.min + period - 1) / period * period);
        const Expr whole = (inside.max + 1) / period * period - top;
        const Expr count = name_it(bindings, name("inner_rows"), select(fits && whole >= height, whole, 0));
        const Expr first = variable("inner_row") * height;
        const Expr other = box_[1].min + variable("other_row");
        return with_lets(
            bindings,
            block({loop(name("inner_row"), {0, (count - 1) / height},
                        LetStmt::make(name("row"), top + (height > 1 ? min(first, count - height) : first),
                                      inner(interior.definitions))),
                   loop(name("other_row"), {0, extent(box_[1]) - count - 1},
                        LetStmt::make(name("row"), other + select(other < top, 0, count),
                                      outer(definitions)))}));
    }

    /// How many units of the span one vector covers. A short period is unrolled, and a long one is in the
    /// lanes.
    static int units_in(int lanes, const Span &span) {
        return span.period > max_unrolled_period ? std::max(lanes / span.period, 1) : lanes;
    }

    /// Each side that is at least `lanes` wide, as the coarse levels of a pyramid make those of the fine
    /// ones.
    [[nodiscard]] Stmt vector_borders(const Interval &left, const Interval &right, int lanes) const {
        Bindings bindings;
        const Expr is_left = variable("side") == 0;
        const Expr first = name_it(bindings, name("side_first"), select(is_left, left.min, right.min));
        const Span span{
            .units = {first, name_it(bindings, name("side_last"), select(is_left, left.max, right.max))},
            .period = 1,
            .flat = false};
        const Stmt rows = over_rows(box_[1], vector_row(definitions_, span, lanes, 1));
        return loop(name("side"), {0, 1},
                    with_lets(bindings, IfThenElse::make(extent(span.units) >= lanes, rows)));
    }

    /// Each of `all` but the `skipped` columns that follow the first `left`.
    [[nodiscard]] Stmt borders(const Interval &all, const Expr &left, const Expr &skipped) const {
        const Expr i = variable("border_column");
        std::vector<Point> points;
        add_points(points, variable("column"), variable("row"), variable("channel"));
        const auto column = [&](const Definitions &definitions) {
            Bindings columns;
            const auto point = [&](const Definitions &specialised) {
                const auto [invariants, body] =
                    compute_points(memory_, stage_, specialised, points, {name("row"), name("channel")});
                columns.insert(columns.end(), invariants.begin(), invariants.end());
                return loop(name("channel"), {0, channel_count() - 1}, reduced(body));
            };
            const Stmt rows = repeatable_ ? split_rows(definitions, 1, const_true(), point, point)
                                          : over_rows(box_[1], point(definitions));
            return with_lets(columns, rows);
        };
        std::vector<Stmt> sides;
        if (stage_.definitions.size() > 1) {
            sides.push_back(column(definitions_));
        } else {
            std::ranges::transform(split_at_likely_choice(last_), std::back_inserter(sides),
                                   [&](const Definition &side) { return column({side}); });
        }
        const Stmt body =
            LetStmt::make(name("column"), all.min + i + select(i < left, 0, skipped), block(sides));
        return loop(name("border_column"), {0, extent(all) - skipped - 1}, body);
    }

    /// A register tile of `units` by `rows`, moved along the span. Tiles start at multiples of their width,
    /// except that the first and the last move inwards and overlap their neighbours.
    [[nodiscard]] Stmt vector_row(const Definitions &definitions, const Span &span, int units,
                                  int rows) const {
        // Written so, a tile's first row is known to start a period.
        const int period = rows > 1 ? row_period(stage_) : 1;
        const Expr y = period > 1 ? variable("period") * period : variable("row");
        const Expr unit = variable("at") + variable("lane");
        const bool phase_in_lanes = span.period > max_unrolled_period;
        std::vector<Point> points;
        for (int row = 0; row < rows; ++row) {
            if (span.flat) {
                // The index of (x + dx, c) is that of (dx, x * channels + c).
                add_points(points, 0, y + row, unit);
                continue;
            }
            for (int phase = 0; phase < (phase_in_lanes ? 1 : span.period); ++phase) {
                add_points(points, unit * span.period + (phase_in_lanes ? variable("phase") : phase),
                           y + row);
            }
        }
        auto [invariants, body] =
            compute_points(memory_, stage_, definitions, points, {name("at"), name("lane"), name("phase")});
        if (phase_in_lanes) {
            body = loop(name("phase"), {0, span.period - 1}, body, ForType::Vectorized);
        }
        body = loop(name("lane"), {0, units - 1}, body, ForType::Vectorized);
        const Expr first = repeatable_ ? span.units.min / units * units : span.units.min;
        const Expr at =
            clamp(first + variable("register_tile") * units, span.units.min, span.units.max + 1 - units);
        body = loop(name("register_tile"), {0, (span.units.max - first) / units},
                    LetStmt::make(name("at"), at, body));
        return LetStmt::make(name("period"), variable("row") / period, with_lets(invariants, body));
    }

    const Memory &memory_;
    const Stage &stage_;
    const Definitions &definitions_;
    const Definition &last_;
    const Bounds &box_;
    const StageKnobs &knobs_;
    bool repeatable_; ///< Whether computing a point twice does no harm.
    Expr channels_;   ///< The extent of dimension 2, where it is inside x.
};

} // namespace

int row_period(const Stage &stage) {
    return stage.is_pure() ? period_of(stage.definitions, 1, max_unrolled_period) : 1;
}

Stmt compute_rows(const Memory &memory, const Stage &stage, const Definitions &definitions, const Bounds &box,
                  const StageKnobs &knobs) {
    return Rows(memory, stage, definitions, box, knobs).build();
}

Stmt compute_stage(const Memory &memory, const Stage &stage, const Region &region, const Interval &rows,
                   const StageKnobs &knobs) {
    std::vector<Stmt> code;
    const std::size_t together = stage.is_pure() ? stage.definitions.size() : 1;
    for (std::size_t i = 0; i < stage.definitions.size(); i += together) {
        const auto first = stage.definitions.begin() + static_cast<std::ptrdiff_t>(i);
        Bounds box = region.definitions[i + together - 1];
        box[1] = rows;
        code.push_back(
            compute_rows(memory, stage, {first, first + static_cast<std::ptrdiff_t>(together)}, box, knobs));
    }
    return block(code);
}

} // namespace tilewright::x86
