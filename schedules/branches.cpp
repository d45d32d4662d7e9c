#include "schedules/branches.h"

#include "schedules/work_list.h"

namespace tilewright {
namespace {

using namespace ir;

constexpr int most_forks = 31;
/// Each side of a branch is a copy of the code, so one of them must be at most this share of the whole.
constexpr double worthwhile_share = 0.75;

Definitions given(Definitions definitions, const Expr &condition, bool holds) {
    std::function<Expr(const Expr &)> rule = [&](const Expr &node) {
        const auto *choice = node.as<Select>();
        return choice != nullptr && graph_equal(choice->condition, condition)
                   ? replace(holds ? choice->true_value : choice->false_value, rule)
                   : Expr();
    };
    for (Definition &definition : definitions) {
        definition = definition.with_body(share(replace(definition.body(), rule)));
    }
    return definitions;
}

/// The nodes, and the computed stages that they read.
std::pair<double, std::size_t> size_of(const Graph &graph, const Definitions &definitions) {
    double nodes = 0;
    std::set<std::string> sources;
    Contains varies = varies_within_item(graph);
    for (const Definition &definition : definitions) {
        walk(definition.body(), [&](const Expr &node) {
            const Call *call = as_read(node);
            if (call != nullptr && !graph[call->name].is_given()) {
                sources.insert(call->name);
            }
            nodes += varies(node) ? 1 : 0;
            return call == nullptr;
        });
    }
    return {nodes, sources.size()};
}

Expr either(const Expr &a, const Expr &b) {
    if (is_const(a) || is_const(b)) {
        return is_const_zero(a) || is_const_one(b) ? b : a;
    }
    return graph_equal(a, b) ? a : a || b;
}

Expr both(const Expr &a, const Expr &b) {
    if (is_const(a) || is_const(b)) {
        return is_const_one(a) || is_const_zero(b) ? b : a;
    }
    return a && b;
}

} // namespace

Branches::Tree Branches::grow(const Graph &graph, const Definitions &definitions, int &forks_left) {
    Contains varies = varies_within_item(graph);
    Exprs conditions;
    for (const Definition &definition : definitions) {
        walk(definition.body(), [&](const Expr &node) {
            if (const auto *choice = node.as<Select>();
                choice != nullptr && varies(node) && !varies(choice->condition)) {
                conditions.push_back(choice->condition);
            }
            return true;
        });
    }
    const auto [nodes, sources] = size_of(graph, definitions);
    for (std::size_t i = 0; i < conditions.size() && forks_left > 0; ++i) {
        const std::array sides{given(definitions, conditions[i], true),
                               given(definitions, conditions[i], false)};
        const auto pays = [&, nodes = nodes, sources = sources](const Definitions &side) {
            const auto [fewer_nodes, fewer_sources] = size_of(graph, side);
            return fewer_nodes <= worthwhile_share * nodes || fewer_sources < sources;
        };
        if (std::ranges::any_of(sides, pays)) {
            --forks_left;
            return {
                {}, conditions[i], {grow(graph, sides[0], forks_left), grow(graph, sides[1], forks_left)}};
        }
    }
    return {definitions, {}, {}};
}

Expr Branches::reads(const Tree &tree, const std::string &source) {
    if (!tree.condition.defined()) {
        return make_bool(std::ranges::any_of(tree.definitions, [&](const Definition &definition) {
            return reads_stage(definition.body(), source);
        }));
    }
    const Expr yes = reads(tree.sides[0], source);
    const Expr no = reads(tree.sides[1], source);
    return graph_equal(yes, no) ? yes : either(both(tree.condition, yes), both(!tree.condition, no));
}

Branches::Branches(const Graph &graph) {
    for (auto stage = graph.stages.rbegin(); stage != graph.stages.rend(); ++stage) {
        if (stage->is_given()) {
            continue;
        }
        Expr needed = make_bool(stage->kind == Stage::Kind::output);
        for (const auto &[consumer, tree] : trees_) {
            needed = either(needed, both(is_needed_.at(consumer), reads(tree, stage->name)));
        }
        is_needed_[stage->name] = needed;
        int forks_left = most_forks;
        trees_[stage->name] = grow(graph, stage->definitions, forks_left);
    }
}

Stmt Branches::run(const Stage &stage, const Evaluate &evaluate, const Code &code) const {
    const std::function<Stmt(const Tree &)> from = [&](const Tree &tree) {
        if (!tree.condition.defined()) {
            return code(tree.definitions);
        }
        return evaluate(tree.condition, [&](const Expr &holds) {
            return IfThenElse::make(holds, from(tree.sides[0]), from(tree.sides[1]));
        });
    };
    const Stmt body = ProducerConsumer::make_produce(stage.name, from(trees_.at(stage.name)));
    return evaluate(is_needed_.at(stage.name),
                    [&](const Expr &needed) { return IfThenElse::make(needed, body); });
}

} // namespace tilewright
