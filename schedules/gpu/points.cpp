#include "schedules/gpu/points.h"

#include "schedules/patterns.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

/// Between loops the stage's values are Exprs, which share what they have in common. A loop needs them in
/// registers.
class Builder {
public:
    Builder(Accesses &accesses, const Stage &stage, const StageKnobs &tile)
        : accesses_(accesses), stage_(stage), tile_(tile),
          each_(stage.types.size() + stage.temporaries.size()) {}

    Stmt build(const Interior &code, const std::vector<Point> &points) {
        const std::size_t in_a_row = points.size() / tile_.rows;
        points_ = std::span(points).first(code.running ? in_a_row : points.size());
        Exprs values(points_.size() * each_);
        std::vector<Stmt> steps;
        for (const Definition &definition : code.definitions) {
            if (definition.reduction.empty() && is_const_one(definition.predicate)) {
                values = applied(definition, values, {});
                continue;
            }
            if (!std::ranges::equal(values, registers(), graph_equal_to)) {
                steps.push_back(keep(values));
            }
            steps.push_back(reduce(definition));
            values = registers();
        }
        const Exprs top_row = registers();
        for (std::size_t first = points_.size(); first < points.size(); first += in_a_row) {
            points_ = std::span(points).subspan(first, in_a_row);
            std::ranges::copy(applied(code.running.value_or(Definition{}),
                                      {values.end() - std::ssize(top_row), values.end()}, {}),
                              std::back_inserter(values));
        }
        std::vector<Exprs> places;
        for (const Point &point : points) {
            places.push_back(unbundle(replace(bundle(code.definitions[0].at), point)));
        }
        steps.push_back(accesses_.write(stage_, places, values, tile_));

        Stmt body = block(steps);
        for (std::size_t i = 0; i < top_row.size() && steps.size() > 1; ++i) {
            body = on_stack(register_name(i), register_type(i), 1, body);
        }
        return body;
    }

private:
    static bool graph_equal_to(const Expr &a, const Expr &b) { return graph_equal(a, b); }

    [[nodiscard]] std::string register_name(std::size_t i) const { return prefix_ + "." + std::to_string(i); }
    [[nodiscard]] Type value_type(std::size_t i) const { return stage_.type_of(static_cast<int>(i % each_)); }
    [[nodiscard]] Type register_type(std::size_t i) const {
        return value_type(i).bits() < 32 ? Int(32) : value_type(i);
    }

    [[nodiscard]] Exprs registers() const {
        Exprs values;
        for (std::size_t i = 0; i < points_.size() * each_; ++i) {
            values.push_back(cast(value_type(i), load(register_type(i), register_name(i), 0)));
        }
        return values;
    }

    /// `e` at one point, whose values so far are among `before`.
    [[nodiscard]] Expr at_point(const Expr &e, std::size_t point, const Exprs &before,
                                Point variables) const {
        variables.insert(points_[point].begin(), points_[point].end());
        return replace(e, [&](const Expr &node) {
            const Call *call = as_read(node);
            const auto *variable = node.as<Variable>();
            if (call != nullptr && call->name == stage_.name) {
                return before[(point * each_) + call->value_index];
            }
            return variable != nullptr && variables.contains(variable->name) ? variables.at(variable->name)
                                                                             : Expr();
        });
    }

    [[nodiscard]] Exprs applied(const Definition &definition, const Exprs &before, const Point &step) const {
        Exprs after;
        for (std::size_t point = 0; point < points_.size(); ++point) {
            std::ranges::copy(unbundle(at_point(bundle(definition.values), point, before, step)),
                              std::back_inserter(after));
        }
        return after;
    }

    /// Sets the registers from number `first` on.
    Stmt keep(Exprs values, std::size_t first = 0) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = cast(register_type(i), values[i]);
        }
        return accesses_.evaluate(values, [&](const Exprs &lowered) {
            Bindings results;
            std::vector<Stmt> stores;
            for (std::size_t i = 0; i < lowered.size(); ++i) {
                stores.push_back(store(register_name(first + i), 0,
                                       name_it(results, unique_name("point.value"), lowered[i])));
            }
            return with_lets(results, block(stores));
        });
    }

    /// Points with predicates share no loads, which may be safe for one and not for another.
    Stmt reduce_where(const Definition &definition) {
        const bool gated = is_gated(stage_, definition);
        const Exprs before = registers();
        std::vector<Stmt> code;
        for (std::size_t point = 0; point < points_.size(); ++point) {
            const Stmt step =
                keep(unbundle(at_point(bundle(definition.values), point, before, {})), point * each_);
            code.push_back(accesses_.evaluate(
                {at_point(definition.predicate, point, before, {})}, [&](const Exprs &test) {
                    return IfThenElse::make(test[0], gated ? reduction_loops(definition, step) : step);
                }));
        }
        return gated ? block(code) : reduction_loops(definition, block(code));
    }

    Stmt reduce(const Definition &definition) {
        if (!is_const_one(definition.predicate)) {
            return reduce_where(definition);
        }
        const ReductionVariable &inner = definition.reduction[0];
        const auto steps = [&](const Expr &first, int count) {
            Exprs values = registers();
            for (int i = 0; i < count; ++i) {
                values = applied(definition, values, {{inner.var, first + i}});
            }
            return keep(values);
        };
        const auto loop_of = [&](const Expr &first, const Expr &count, int together) {
            const Expr times = simplify(max(count, 0) / together);
            if (is_const_zero(times) || is_const_one(times)) {
                return is_const_one(times) ? steps(first, together) : block({});
            }
            const std::string name = unique_name("point.step");
            return loop(name, {0, times - 1}, steps(first + (int_variable(name) * together), together));
        };
        const Expr rest = simplify(max(inner.extent, 0) % tile_.unroll);
        const int known = static_cast<int>(as_const_int(rest).value_or(1));
        Definition outer = definition;
        outer.reduction.erase(outer.reduction.begin());
        return reduction_loops(outer,
                               block({loop_of(inner.min, inner.extent, tile_.unroll),
                                      loop_of(inner.min + inner.extent - rest, rest, std::max(known, 1))}));
    }

    Accesses &accesses_;
    const Stage &stage_;
    const StageKnobs &tile_;
    std::size_t each_; ///< The values of a point.
    std::span<const Point> points_;
    std::string prefix_ = unique_name("point.running");
};

} // namespace

Stmt compute_points(Accesses &accesses, const Stage &stage, const Interior &code,
                    const std::vector<Point> &points, const StageKnobs &tile) {
    return Builder(accesses, stage, tile).build(code, points);
}

} // namespace tilewright::gpu
