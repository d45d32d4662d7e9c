#include "cell_spu_backend/emit/legalise.h"

#include "generators/error.h"

#include <fmt/format.h>

namespace tilewright::spu {
namespace {

using namespace ir;

constexpr std::string_view instruction_prefix = "spu.";

bool involves_floats(const Expr &e) {
    bool found = e.type().is_float();
    for_each_operand(e, [&](const Expr &operand) { found = found || operand.type().is_float(); });
    return found;
}

/// What is the same for every type.
Expr legalise_any(const Expr &e) {
    if (const auto *node = e.as<LT>()) {
        return GT::make(node->b, node->a);
    }
    if (const auto *node = e.as<GE>()) {
        return LE::make(node->b, node->a);
    }
    if (const auto *node = e.as<NE>()) {
        return !EQ::make(node->a, node->b);
    }
    if (const auto *node = e.as<Let>()) {
        return substitute_in_all_lets(node);
    }
    const auto *call = e.as<Call>();
    if (call == nullptr) {
        return {};
    }
    const Exprs &args = call->args;
    if (call->is_strict_float_intrinsic()) {
        return unstrictify_float(call);
    }
    if (call->is_intrinsic(Call::if_then_else)) {
        return select(args[0], args[1], args.size() > 2 ? args[2] : make_zero(e.type()));
    }
    if (call->is_intrinsic(Call::mux)) {
        Expr chosen = args.back();
        for (int i = static_cast<int>(args.size()) - 2; i > 0; --i) {
            chosen = select(args[0] == i - 1, args[i], chosen);
        }
        return chosen;
    }
    if (call->is_intrinsic(Call::lerp)) {
        return lower_lerp(e.type(), args[0], args[1], args[2], Target(Target::Linux, Target::POWERPC, 32));
    }
    if (call->is_intrinsic(Call::undef)) {
        return make_zero(e.type());
    }
    return {};
}

Expr rounded_through_double(const Expr &e) {
    return rewrite(e, [](const Expr &node) {
        const auto *call = node.as<Call>();
        if (call == nullptr || node.type() != Float(32)) {
            return node;
        }
        const bool is_root = call->name == "sqrt_f32";
        if (!is_root && Call::as_intrinsic(node, {Call::strict_add, Call::strict_sub, Call::strict_mul,
                                                  Call::strict_div}) == nullptr) {
            return node;
        }
        // A double has more than twice the bits, so rounding twice gives what rounding once would.
        Exprs wide;
        std::ranges::transform(call->args, std::back_inserter(wide),
                               [](const Expr &arg) { return cast<double>(arg); });
        return cast<float>(is_root ? sqrt(wide[0])
                                   : Call::make(Float(64), call->name, wide, call->call_type));
    });
}

} // namespace

ConstantInterval Ranges::operator()(const Expr &e) {
    return e.type().is_float() ? ConstantInterval::everything() : constant_integer_bounds(e, scope_, &known_);
}

Expr instruction(Type type, Op op, const Exprs &operands) {
    return Call::make(type, std::string(instruction_prefix) + std::string(info(op).mnemonic), operands,
                      Call::PureExtern);
}

std::optional<Op> as_instruction(const Expr &e) {
    const auto *call = e.as<Call>();
    if (call == nullptr || call->call_type != Call::PureExtern ||
        !call->name.starts_with(instruction_prefix)) {
        return std::nullopt;
    }
    return std::ranges::find(op_table, call->name.substr(instruction_prefix.size()), &OpInfo::mnemonic)->op;
}

Expr high_word(const Expr &e) {
    return cast<std::uint32_t>(reinterpret<std::uint64_t>(e) >> 32);
}

Expr low_word(const Expr &e) {
    return cast<std::uint32_t>(reinterpret<std::uint64_t>(e));
}

Expr join_words(const Expr &high, const Expr &low) {
    const auto wide = [](const Expr &word) { return cast<std::uint64_t>(cast<std::uint32_t>(word)); };
    return (wide(high) << 32) | wide(low);
}

Expr legalise(const Expr &e, Ranges &ranges) {
    if (e.type().is_handle() || (e.type().is_float() && e.type().bits() < 32)) {
        throw UsageError("an SPU has no pointers into main memory and no 16-bit floats; use f32");
    }
    if (as_read(e) != nullptr || as_instruction(e)) {
        return {};
    }
    if (Expr simpler = legalise_any(e); simpler.defined()) {
        return simpler;
    }
    return involves_floats(e) ? legalise_float(e, ranges) : legalise_integer(e, ranges);
}

void round_to_nearest_for_integers(Graph &graph) {
    for (Stage &stage : graph.stages) {
        const bool gives_integers = !std::ranges::all_of(stage.types, &Type::is_float);
        for (Definition &definition : stage.definitions) {
            const Expr body = definition.body();
            definition = definition.with_body(share(replace(body, [&](const Expr &node) {
                return (gives_integers && node.same_as(body)) || as_read(node) != nullptr
                           ? rounded_through_double(node)
                           : Expr();
            })));
        }
    }
}

} // namespace tilewright::spu
