#include "schedules/ir.h"

#include "runtime/hooks.h"

namespace tilewright::ir {
namespace {

class Rewriter : public IRGraphMutator {
public:
    Rewriter(const std::function<Expr(const Expr &)> &rule, bool top_down)
        : rule_(rule), top_down_(top_down) {}

    using IRGraphMutator::mutate;
    Expr mutate(const Expr &e) override {
        const auto [entry, is_new] = expr_replacements.try_emplace(e);
        if (is_new && e.defined()) {
            const Expr replaced = top_down_ ? rule_(e) : rule_(e.get()->mutate_expr(this));
            entry->second = replaced.defined() ? replaced : e.get()->mutate_expr(this);
        }
        return entry->second;
    }

private:
    const std::function<Expr(const Expr &)> &rule_;
    bool top_down_;
};

Type in_memory(Type type) {
    return type.with_bits(8 * type.bytes());
}

} // namespace

Expr rewrite(const Expr &e, const std::function<Expr(const Expr &)> &rule) {
    return Rewriter(rule, false).mutate(e);
}

Expr replace(const Expr &e, const std::function<Expr(const Expr &)> &rule) {
    return Rewriter(rule, true).mutate(e);
}

Expr replace(const Expr &e, const std::map<std::string, Expr> &variables) {
    return replace(e, [&](const Expr &node) {
        const auto *variable = node.as<Variable>();
        const auto found = variable != nullptr ? variables.find(variable->name) : variables.end();
        return found != variables.end() ? found->second : Expr();
    });
}

void for_each_operand(const Expr &e, const std::function<void(const Expr &)> &use) {
    struct Operands : IRGraphVisitor {
        explicit Operands(const std::function<void(const Expr &)> &callback) : use(callback) {}
        using IRGraphVisitor::include;
        void include(const Expr &operand) override { use(operand); }
        const std::function<void(const Expr &)> &use;
    } operands(use);
    e.accept(&operands);
}

void walk(const Expr &e, const std::function<bool(const Expr &)> &enter) {
    std::set<const IRNode *> seen;
    const std::function<void(const Expr &)> visit = [&](const Expr &node) {
        if (seen.insert(node.get()).second && enter(node)) {
            for_each_operand(node, visit);
        }
    };
    visit(e);
}

bool Contains::operator()(const Expr &e) {
    const auto [entry, is_new] = known_.try_emplace(e, false);
    if (is_new) {
        bool &found = entry->second;
        found = test_(e);
        for_each_operand(e, [&](const Expr &operand) { found = found || (*this)(operand); });
    }
    return entry->second;
}

bool uses(const Expr &e, const std::string &variable) {
    return expr_uses_var(e, variable);
}

Expr bundle(const Exprs &parts) {
    return Call::make(Int(32), Call::bundle, parts, Call::PureIntrinsic);
}

Exprs unbundle(const Expr &bundled) {
    return bundled.as<Call>()->args;
}

std::pair<Bindings, Expr> name_shared_parts(const Expr &e) {
    Expr body = common_subexpression_elimination(e);
    Bindings shared;
    while (const auto *let = body.as<Let>()) {
        shared.emplace_back(let->name, let->value);
        body = Expr(let->body);
    }
    return {shared, body};
}

Expr share(const Expr &e) {
    const auto [shared, body] = name_shared_parts(e);
    std::map<std::string, Expr> values;
    for (const auto &[name, value] : shared) {
        values[name] = replace(value, values);
    }
    return replace(body, values);
}

Expr tidy(const Expr &e) {
    return share(simplify(common_subexpression_elimination(e)));
}

std::pair<Expr, std::int64_t> split_offset(const Expr &e) {
    if (const auto *sum = e.as<Add>(); sum != nullptr && is_const(sum->b)) {
        return {sum->a, as_const_int(sum->b).value_or(0)};
    }
    if (const auto *difference = e.as<Sub>(); difference != nullptr && is_const(difference->b)) {
        return {difference->a, -as_const_int(difference->b).value_or(0)};
    }
    return {e, 0};
}

Expr tidy_offsets(const Expr &e) {
    return rewrite(e, [&](const Expr &node) {
        if (node.type() != Int(32)) {
            return node;
        }
        const auto [inner, outer_offset] = split_offset(node);
        const auto [base, inner_offset] = split_offset(inner);
        const std::int64_t offset = inner_offset + outer_offset;
        if (inner.same_as(node) || !Int(32).can_represent(offset)) {
            return node;
        }
        return offset == 0 ? base : Add::make(base, make_const(Int(32), offset));
    });
}

Expr tidy_coordinates(const Expr &e) {
    std::map<Expr, Expr, IRGraphDeepCompare> known;
    return rewrite(e, [&](const Expr &node) {
        const Call *call = as_read(node);
        if (call == nullptr) {
            return node;
        }
        Exprs at = call->args;
        for (Expr &coordinate : at) {
            const auto [entry, is_new] = known.try_emplace(coordinate);
            if (is_new) {
                entry->second = reads_any_stage(coordinate) ? coordinate : tidy(coordinate);
            }
            coordinate = entry->second;
        }
        return read(call->type, call->name, at, call->value_index);
    });
}

bool reads_stage(const Expr &e, const std::string &stage) {
    return Contains(
        [&](const Expr &node) { return as_read(node) != nullptr && as_read(node)->name == stage; })(e);
}

bool reads_any_stage(const Expr &e) {
    return Contains([](const Expr &node) { return as_read(node) != nullptr; })(e);
}

const Call *as_read(const Expr &e) {
    const auto *call = e.as<Call>();
    return call != nullptr && call->call_type == Call::Halide ? call : nullptr;
}

Expr read(Type type, const std::string &stage, const Exprs &at, int value) {
    return Call::make(type, stage, at, Call::Halide, FunctionPtr(), value);
}

Expr int_variable(const std::string &name) {
    return Variable::make(Int(32), name);
}

Expr load(Type type, const std::string &buffer, const Expr &index, const Parameter &foreign) {
    return cast(type, Load::make(in_memory(type), buffer, index, Buffer<>(), foreign,
                                 const_true(type.lanes()), ModulusRemainder()));
}

Stmt store(const std::string &buffer, const Expr &index, const Expr &value, const Parameter &foreign) {
    return Store::make(buffer, cast(in_memory(value.type()), value), index, foreign, const_true(),
                       ModulusRemainder());
}

Stmt loop(const std::string &name, const Interval &range, const Stmt &body, ForType type) {
    return For::make(name, range.min, simplify(extent(range)), type, Partition::Never, DeviceAPI::None, body);
}

Stmt on_stack(const std::string &name, Type type, int count, const Stmt &body) {
    return Allocate::make(name, in_memory(type), MemoryType::Stack, {count}, const_true(),
                          Block::make(body, Free::make(name)));
}

Stmt block(const std::vector<Stmt> &parts) {
    return parts.empty() ? Evaluate::make(0) : Block::make(parts);
}

Stmt with_lets(const Bindings &bindings, Stmt body) {
    for (auto binding = bindings.rbegin(); binding != bindings.rend(); ++binding) {
        body = LetStmt::make(binding->first, binding->second, body);
    }
    return body;
}

Expr name_it(Bindings &bindings, const std::string &name, const Expr &value) {
    if (is_const(value)) {
        return value;
    }
    bindings.emplace_back(name, value);
    return Variable::make(value.type(), name);
}

Expr array_of(const Exprs &values) {
    return Call::make(Handle(), Call::make_struct, values, Call::Intrinsic);
}

Expr data_of(const Buffer<> &constant) {
    const Expr buffer = Variable::make(type_of<halide_buffer_t *>(), constant.name() + ".buffer");
    return Call::make(Handle(), Call::buffer_get_host, {buffer}, Call::Extern);
}

Expr extent(const Interval &range) {
    return range.max - range.min + 1;
}

Expr call_runtime(Type type, const std::string &function, Exprs arguments) {
    arguments.insert(arguments.begin(), Variable::make(Handle(), call_argument));
    return Call::make(type, function, arguments, Call::Extern);
}

Expr reject(const std::string &format, Exprs values) {
    values.resize(runtime::reject_values, Expr(0.0));
    return call_runtime(Int(32), "tw_rt2_reject", {Expr(format), array_of(values)});
}

Stmt propagate(const Expr &status) {
    const std::string name = unique_name("call.status");
    return LetStmt::make(name, status, AssertStmt::make(int_variable(name) == 0, int_variable(name)));
}

} // namespace tilewright::ir
