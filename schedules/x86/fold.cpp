#include "schedules/x86/fold.h"

namespace tilewright::x86 {
namespace {

using namespace ir;

/// An access whose lanes are evenly spaced within each row.
struct Rows {
    std::string buffer;
    Exprs indices; ///< A vector for each row, or one for all if they follow on.
};
using Accesses = std::map<std::string, Rows>;

/// Indices do not overflow, so a sum may be widened term by term. Only then do its terms cancel.
Expr widened(Type type, const Expr &e) {
    if (const auto *sum = e.as<Add>()) {
        return widened(type, sum->a) + widened(type, sum->b);
    }
    if (const auto *difference = e.as<Sub>()) {
        return widened(type, difference->a) - widened(type, difference->b);
    }
    const auto *product = e.as<Mul>();
    return product != nullptr ? widened(type, product->a) * widened(type, product->b) : cast(type, e);
}

Expr widen_terms(const Expr &index) {
    return rewrite(index, [](const Expr &node) {
        const auto *wide = node.as<Cast>();
        return wide != nullptr && wide->type == Int(64) && wide->value.type() == Int(32)
                   ? widened(wide->type, wide->value)
                   : node;
    });
}

/// Gives such accesses a buffer of their own with the lanes in order, which Halide vectorises plainly.
class StandIn : public IRMutator {
public:
    StandIn(std::string column, int columns, std::string row, int rows, std::string lane)
        : column_(std::move(column)), row_(std::move(row)), lane_(std::move(lane)), columns_(columns),
          rows_(rows) {}

    Accesses accesses;

private:
    using IRMutator::visit;

    [[nodiscard]] bool has_lanes(const Expr &e) const { return uses(e, column_) || uses(e, row_); }

    /// The stand-in's name, or none.
    std::string stand_in(const std::string &buffer, const Expr &given) {
        const Expr index = replace(given, lets_);
        if (!has_lanes(index) || Contains([&](const Expr &node) {
                return node.as<Load>() != nullptr && has_lanes(node);
            })(index)) {
            return {};
        }
        const auto step = [&](const std::string &along) {
            return simplify(widen_terms(substitute(along, int_variable(along) + 1, index) - index));
        };
        const Expr stride = step(column_);
        if (!is_const(stride)) {
            return {};
        }
        const auto start = [&](int row) { return simplify(replace(index, {{column_, 0}, {row_, row}})); };
        const auto from = [&](int row, int lanes) {
            return is_const_zero(stride) ? Broadcast::make(start(row), lanes)
                                         : Ramp::make(start(row), stride, lanes);
        };
        const std::string name = unique_name("folded");
        Rows &rows = accesses[name] = {buffer, {}};
        if (can_prove(step(row_) == stride * columns_)) {
            rows.indices = {from(0, columns_ * rows_)};
            return name;
        }
        for (int row = 0; row < rows_; ++row) {
            rows.indices.push_back(from(row, columns_));
        }
        return name;
    }

    template <typename Node>
    auto visit_let(const Node *let) {
        if (const Expr value = replace(let->value, lets_); has_lanes(value)) {
            lets_[let->name] = value;
        }
        return IRMutator::visit(let);
    }
    Expr visit(const Let *let) override { return visit_let(let); }
    Stmt visit(const LetStmt *let) override { return visit_let(let); }

    Expr visit(const Load *load) override {
        const std::string name = stand_in(load->name, load->index);
        return name.empty() ? IRMutator::visit(load)
                            : ir::load(load->type, name, int_variable(lane_), load->param);
    }
    Stmt visit(const Store *store) override {
        const std::string name = stand_in(store->name, store->index);
        return name.empty() ? IRMutator::visit(store)
                            : ir::store(name, int_variable(lane_), mutate(store->value), store->param);
    }

    std::string column_, row_, lane_;
    int columns_, rows_;
    std::map<std::string, Expr> lets_; ///< Those that differ between lanes.
};

class ByRows : public IRMutator {
public:
    explicit ByRows(const Accesses &accesses) : accesses_(accesses) {}

private:
    using IRMutator::visit;

    Expr visit(const Load *load) override {
        const auto found = accesses_.find(load->name);
        if (found == accesses_.end()) {
            return IRMutator::visit(load);
        }
        Exprs rows;
        for (const Expr &index : found->second.indices) {
            rows.push_back(ir::load(load->type.with_lanes(index.type().lanes()), found->second.buffer, index,
                                    load->param));
        }
        return Shuffle::make_concat(rows);
    }

    Stmt visit(const Store *store) override {
        const auto found = accesses_.find(store->name);
        if (found == accesses_.end()) {
            return IRMutator::visit(store);
        }
        Bindings all;
        const Expr value = name_it(all, unique_name("folded.value"), mutate(store->value));
        std::vector<Stmt> rows;
        for (int first = 0; const Expr &index : found->second.indices) {
            const int lanes = index.type().lanes();
            rows.push_back(Store::make(found->second.buffer, Shuffle::make_slice(value, first, 1, lanes),
                                       index, store->param, const_true(lanes), ModulusRemainder()));
            first += lanes;
        }
        return with_lets(all, block(rows));
    }

    const Accesses &accesses_;
};

} // namespace

Stmt fold_rows(const Stmt &body, const std::string &column, int columns, const std::string &row, int rows) {
    const std::string lane = unique_name("folded.lane");
    StandIn stand_in(column, columns, row, rows, lane);
    const Stmt flat = with_lets({{column, int_variable(lane) % columns}, {row, int_variable(lane) / columns}},
                                stand_in.mutate(body));
    return ByRows(stand_in.accesses)
        .mutate(vectorize_loops(loop(lane, {0, (columns * rows) - 1}, flat, ForType::Vectorized), {}));
}

} // namespace tilewright::x86
