#include "schedules/interior.h"

#include "schedules/affine.h"

namespace tilewright {
namespace {

using namespace ir;

/// Whether a `likely` speaks for this node, rather than for a choice within it.
bool is_likely(const Expr &e) {
    bool found = false;
    walk(e, [&](const Expr &node) {
        found |= Call::as_intrinsic(node, {Call::likely, Call::likely_if_innermost}) != nullptr;
        return !found && as_read(node) == nullptr && node.as<Select>() == nullptr &&
               node.as<Min>() == nullptr && node.as<Max>() == nullptr;
    });
    return found;
}

Expr without_promises(const Expr &e) {
    return rewrite(e, [](const Expr &node) {
        const Call *promise = Call::as_intrinsic(node, {Call::unsafe_promise_clamped, Call::promise_clamped});
        return promise != nullptr ? promise->args[0] : node;
    });
}

Expr without_tags(const Expr &e) {
    return rewrite(
        e, [](const Expr &node) { return Call::as_tag(node) != nullptr ? node.as<Call>()->args[0] : node; });
}

class Finder {
public:
    explicit Finder(int dimension) : axis_(axis_name(dimension)) {}

    Interval range = Interval::everything();

    Definition specialise(const Definition &definition) {
        Scope<Interval> reduction;
        for (const auto &[name, min, extent] : definition.reduction) {
            reduction.push(name, Interval(min, min + extent - 1));
        }
        reduction_ = &reduction;
        done_.clear();
        return definition.with_body(specialise(without_promises(definition.body())));
    }

private:
    /// From the top down, so that what only an unlikely side holds does not narrow the interior.
    Expr specialise(const Expr &e) {
        const auto [entry, is_new] = done_.try_emplace(e);
        if (is_new) {
            entry->second = replace(e, [&](const Expr &node) {
                if (const auto *choice = node.as<Select>()) {
                    return specialise_select(*choice);
                }
                if (const auto *least = node.as<Min>()) {
                    return specialise_bound(*least, [](const Expr &a, const Expr &b) { return a <= b; });
                }
                if (const auto *most = node.as<Max>()) {
                    return specialise_bound(*most, [](const Expr &a, const Expr &b) { return a >= b; });
                }
                return Expr();
            });
        }
        return entry->second;
    }

    Expr specialise_select(const Select &choice) {
        const bool first = is_likely(choice.true_value);
        if (first == is_likely(choice.false_value) || !uses(choice.condition, axis_)) {
            return {};
        }
        const Expr rest = assume(specialise(choice.condition), first);
        Expr usual = specialise(first ? choice.true_value : choice.false_value);
        if (equal(rest, make_bool(first))) {
            return usual;
        }
        return first ? select(rest, usual, choice.false_value) : select(rest, choice.true_value, usual);
    }

    /// clamp(likely(x), a, b) is a max around a min, so the operands go first and keep their tag.
    template <typename Node, typename Wins>
    Expr specialise_bound(const Node &node, Wins wins) {
        if (node.type != Int(32)) {
            return {};
        }
        Expr a = specialise(node.a);
        Expr b = specialise(node.b);
        if (is_likely(b)) {
            std::swap(a, b);
        }
        return is_likely(a) && !is_likely(b) && is_const_one(assume(wins(a, b), true)) ? a : Node::make(a, b);
    }

    /// Narrows the range to make `condition` equal `wanted`, and gives the part of it that the axis cannot
    /// settle.
    Expr assume(const Expr &condition, bool wanted) {
        const auto both = [&](const Expr &a, const Expr &b) {
            const Expr left = assume(a, wanted);
            const Expr right = assume(b, wanted);
            return simplify(wanted ? left && right : left || right);
        };
        if (const auto *all = condition.as<And>(); all != nullptr && wanted) {
            return both(all->a, all->b);
        }
        if (const auto *any = condition.as<Or>(); any != nullptr && !wanted) {
            return both(any->a, any->b);
        }
        if (!uses(condition, axis_) || uses_more_(condition)) {
            return condition;
        }
        const Expr goal = simplify(common_subexpression_elimination(
            fold_coordinates(without_tags(wanted ? condition : !condition))));
        const Interval solved = solve_for_inner_interval(and_condition_over_domain(goal, *reduction_), axis_);
        if (solved.is_empty()) {
            return condition;
        }
        range = Interval::make_intersection(range, solved);
        range = Interval(simplify(range.min), simplify(range.max));
        return make_bool(wanted);
    }

    std::string axis_;
    const Scope<Interval> *reduction_ = nullptr;
    std::map<Expr, Expr, ExprCompare> done_;
    Contains uses_more_{[this](const Expr &node) {
        const auto *variable = node.as<Variable>();
        return as_read(node) != nullptr ||
               (variable != nullptr && starts_with(variable->name, "axis.") && variable->name != axis_);
    }};
};

} // namespace

Interior find_interior(const std::vector<Definition> &definitions, int dimension) {
    Finder finder(dimension);
    Interior interior;
    for (const Definition &definition : definitions) {
        interior.definitions.push_back(finder.specialise(definition));
    }
    interior.range = finder.range;
    return interior;
}

std::vector<Definition> split_at_likely_choice(const Definition &definition) {
    const auto *first = definition.values[0].as<Select>();
    if (first == nullptr || !is_likely(first->true_value) || !is_const_one(definition.predicate) ||
        reads_any_stage(first->condition)) {
        return {definition};
    }
    std::vector sides{definition, definition};
    sides[0].predicate = first->condition;
    sides[1].predicate = !first->condition;
    for (std::size_t i = 0; i < definition.values.size(); ++i) {
        const auto *choice = definition.values[i].as<Select>();
        if (choice == nullptr || !graph_equal(choice->condition, first->condition)) {
            return {definition};
        }
        sides[0].values[i] = choice->true_value;
        sides[1].values[i] = choice->false_value;
    }
    return sides;
}

Expr resolve_hints(const Expr &e) {
    Contains reads([](const Expr &node) { return as_read(node) != nullptr; });
    return without_tags(rewrite(without_promises(e), [&](const Expr &node) {
        const auto *choice = node.as<Select>();
        if (choice == nullptr || node.type() != Int(32) || !is_likely(choice->true_value) || reads(node)) {
            return node;
        }
        return Call::make(Int(32), Call::if_then_else,
                          {choice->condition, choice->true_value, choice->false_value}, Call::PureIntrinsic);
    }));
}

} // namespace tilewright
