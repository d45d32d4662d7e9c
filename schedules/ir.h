// Small tools over Halide's IR. Stage graphs hold Exprs with no lets and with equal parts shared, which only
// walks that remember what they have seen, as these do, cross in linear time.
#pragma once

#include <Halide.h>
#include <functional>

namespace tilewright::ir {

using namespace Halide;           // NOLINT(google-build-using-namespace)
using namespace Halide::Internal; // NOLINT(google-build-using-namespace)

using Exprs = std::vector<Expr>;
using Bindings = std::vector<std::pair<std::string, Expr>>;

/// Rebuilds `e` from the leaves up. `rule` gets each node with its operands already rebuilt.
Expr rewrite(const Expr &e, const std::function<Expr(const Expr &)> &rule);

/// Rebuilds `e` from the top down, and stops wherever `rule` gives a defined Expr.
Expr replace(const Expr &e, const std::function<Expr(const Expr &)> &rule);
Expr replace(const Expr &e, const std::map<std::string, Expr> &variables);

void for_each_operand(const Expr &e, const std::function<void(const Expr &)> &use);

/// Calls `enter` once for each node, and goes into its operands if that returns true.
void walk(const Expr &e, const std::function<bool(const Expr &)> &enter);

/// Finds out, once for each node, whether it or any part of it passes a test.
class Contains {
public:
    explicit Contains(std::function<bool(const Expr &)> test) : test_(std::move(test)) {}
    bool operator()(const Expr &e);

private:
    std::function<bool(const Expr &)> test_;
    std::map<Expr, bool, ExprCompare> known_;
};

bool uses(const Expr &e, const std::string &variable);

/// Several Exprs as one, so that a pass sees what they share; and back.
Expr bundle(const Exprs &parts);
Exprs unbundle(const Expr &bundled);

/// What `e` computes more than once, in order, and `e` in terms of those.
std::pair<Bindings, Expr> name_shared_parts(const Expr &e);
/// `e` with no lets and with equal parts shared.
Expr share(const Expr &e);
/// The same, simplified.
Expr tidy(const Expr &e);

/// An integer as a constant and the rest.
std::pair<Expr, std::int64_t> split_offset(const Expr &e);
/// Only turns (v + 1) - 3 into v + -2 and the like, so that equal coordinates look equal.
Expr tidy_offsets(const Expr &e);

/// Simplifies the coordinates of each read.
Expr tidy_coordinates(const Expr &e);

bool reads_stage(const Expr &e, const std::string &stage);
bool reads_any_stage(const Expr &e);
/// The node, if it reads a stage.
const Call *as_read(const Expr &e);
Expr read(Type type, const std::string &stage, const Exprs &at, int value = 0);

Expr int_variable(const std::string &name);
/// A bool takes a byte. Halide trusts a buffer to be aligned for vectors, unless it has a `foreign`
/// parameter.
Expr load(Type type, const std::string &buffer, const Expr &index, const Parameter &foreign = {});
Stmt store(const std::string &buffer, const Expr &index, const Expr &value, const Parameter &foreign = {});
Stmt loop(const std::string &name, const Interval &range, const Stmt &body, ForType type = ForType::Serial);
Stmt on_stack(const std::string &name, Type type, int count, const Stmt &body);
Stmt block(const std::vector<Stmt> &parts);
Stmt with_lets(const Bindings &bindings, Stmt body);
/// Adds a binding and gives its variable. A constant is given as it is.
Expr name_it(Bindings &bindings, const std::string &name, const Expr &value);
/// A pointer to a copy of the values on the stack, and one to the data of a buffer in the module.
Expr array_of(const Exprs &values);
Expr data_of(const Buffer<> &constant);
Expr extent(const Interval &range);

/// The handle of the call in progress, which generated code passes to the runtime.
inline constexpr const char *call_argument = "__user_context";
/// Calls a function of runtime/hooks.h, with that handle before `arguments`.
Expr call_runtime(Type type, const std::string &function, Exprs arguments);
/// Fails the call with a message, in which each "%.10g" shows the next of `values`, and gives the status.
Expr reject(const std::string &format, Exprs values);
/// Returns `status` from the generated function, unless it is TW_OK.
Stmt propagate(const Expr &status);

} // namespace tilewright::ir
