#include "schedules/gpu/pairs.h"

#include "schedules/gpu/words.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

/// With fewer for each value, making pairs costs what it saves.
constexpr std::size_t fewest_extremes = 3;

Exprs operands_of(const Expr &e) {
    Exprs operands;
    for_each_operand(e, [&](const Expr &operand) { operands.push_back(operand); });
    return operands;
}

/// The paired instructions take no constants.
bool is_extreme(const Expr &e) {
    return e.type() == UInt(8) && (e.as<Min>() != nullptr || e.as<Max>() != nullptr) &&
           std::ranges::none_of(operands_of(e), [](const Expr &operand) { return is_const(operand); });
}

class Pairer {
public:
    /// Goes down two points' Exprs side by side, for as long as they have one shape.
    void match(const Expr &a, const Expr &b) {
        const Exprs left = operands_of(a);
        const Exprs right = operands_of(b);
        if (a.node_type() != b.node_type() || left.size() != right.size() || as_read(a) != nullptr ||
            !seen_.emplace(a.get(), b.get()).second) {
            return;
        }
        if (is_extreme(a) && is_extreme(b)) {
            const Expr both = paired(a, b);
            halves_.try_emplace(a, half_of(both, 0));
            halves_.try_emplace(b, half_of(both, 1));
            return;
        }
        for (std::size_t i = 0; i < left.size(); ++i) {
            match(left[i], right[i]);
        }
    }

    [[nodiscard]] Expr applied_to(const Expr &e) const {
        return replace(e,
                       [&](const Expr &node) { return halves_.contains(node) ? halves_.at(node) : Expr(); });
    }

private:
    using Key = std::pair<const IRNode *, const IRNode *>;

    Expr paired(const Expr &a, const Expr &b) {
        const auto [entry, is_new] = pairs_.try_emplace({a.get(), b.get()});
        if (is_new && is_extreme(a) && is_extreme(b) && a.node_type() == b.node_type()) {
            const Exprs left = operands_of(a);
            const Exprs right = operands_of(b);
            entry->second =
                extremes_of(paired(left[0], right[0]), paired(left[1], right[1]), a.as<Max>() != nullptr);
        } else if (is_new) {
            entry->second = pair_of(a, b);
        }
        return entry->second;
    }

    std::set<Key> seen_;
    std::map<Key, Expr> pairs_;
    std::map<Expr, Expr, ExprCompare> halves_;
};

} // namespace

Exprs pair_extremes(const Exprs &values, const StageKnobs &tile) {
    std::size_t extremes = 0;
    walk(bundle(values), [&](const Expr &node) {
        extremes += is_extreme(node) ? 1 : 0;
        return true;
    });
    if (tile.columns % 2 != 0 || extremes < fewest_extremes * values.size()) {
        return values;
    }
    // With partners half a row apart, neighbouring pairs share what neighbouring points would.
    const std::size_t half = values.size() / tile.rows / 2;
    Pairer pairer;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (i / half % 2 == 0) {
            pairer.match(values[i], values[i + half]);
        }
    }
    return unbundle(pairer.applied_to(bundle(values)));
}

} // namespace tilewright::gpu
