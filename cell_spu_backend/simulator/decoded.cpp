#include "cell_spu_backend/simulator/decoded.h"

#include "cell_spu_backend/isa/encoding.h"

namespace tilewright::spu::simulator {
namespace {

Quad in_every_lane(const OpInfo &op, std::uint32_t value) {
    if (op.immediate == Immediate::Bits8) {
        return as<Quad>(U8{} + static_cast<std::uint8_t>(value));
    }
    const bool halfwords =
        op.op == Op::ilh || (op.immediate == Immediate::S10 && op.mnemonic.ends_with("hi"));
    return halfwords ? as<Quad>(U16{} + static_cast<std::uint16_t>(value)) : Quad{} + value;
}

Function branch_condition(Op op) {
    switch (op) {
    case Op::brz:
    case Op::biz:
        return over<U32>([](U32, U32, U32 t) { return t == 0; });
    case Op::brnz:
    case Op::binz:
        return over<U32>([](U32, U32, U32 t) { return t != 0; });
    case Op::brhz:
    case Op::bihz:
        return over<U32>([](U32, U32, U32 t) { return (t & 0xffff) == 0; });
    case Op::brhnz:
    case Op::bihnz:
        return over<U32>([](U32, U32, U32 t) { return (t & 0xffff) != 0; });
    default:
        return over<U32>([](U32) { return ~U32{}; });
    }
}

Function function_of(const OpInfo &op) {
    if (op.unit == Unit::Branch) {
        return branch_condition(op.op);
    }
    for (const auto family : {integer_function, permute_function, float_function}) {
        if (const Function function = family(op.op)) {
            return function;
        }
    }
    return over<U32>([](U32 a) { return a; });
}

Action action_of(const OpInfo &op) {
    switch (op.unit) {
    case Unit::Load:
        return Action::Load;
    case Unit::Store:
        return Action::Store;
    case Unit::Hint:
        return Action::Hint;
    case Unit::Channel:
        return Action::Channel;
    case Unit::Double:
        return Action::ComputeDouble;
    case Unit::Simple:
        return op.operands.writes_rt ? Action::Compute : Action::Halt;
    case Unit::Branch:
        if (op.op == Op::stop) {
            return Action::Stop;
        }
        return op.op == Op::sync || op.op == Op::dsync ? Action::Sync : Action::Branch;
    default:
        return Action::Compute;
    }
}

} // namespace

Decoded predecode(std::uint32_t word, std::uint32_t address, const Decoded *before) {
    const std::optional<Fields> fields = decode(word);
    if (!fields) {
        return Decoded{};
    }
    const OpInfo &op = info(fields->op);
    const auto source = [&](char operand, int number) {
        return static_cast<std::uint8_t>(op.operands.reads(operand) ? number : zero_register);
    };
    Decoded decoded{};
    decoded.immediate =
        in_every_lane(op, fields->immediate + (op.immediate == Immediate::Relative ? address : 0));
    decoded.function = function_of(op);
    decoded.hinted_branch = (address + fields->branch) % local_store_bytes;
    decoded.action = action_of(op);
    decoded.op = op.op;
    decoded.a = source('a', fields->ra);
    decoded.b = source('b', fields->rb);
    decoded.c = op.operands.has('c') ? fields->rc : source('t', fields->rt);
    decoded.result = op.operands.writes_rt ? fields->rt : discard_register;
    decoded.latency = op.latency();
    decoded.second_of_pair = address % 8 == 4 && op.pipe() == Pipe::Odd && before != nullptr &&
                             info(before->op).pipe() == Pipe::Even && info(before->op).blocks() == 0;
    // ilhu gives only half of a value, which iohl completes.
    decoded.moves_stack = decoded.result == stack_register && op.op != Op::ilhu;
    return decoded;
}

} // namespace tilewright::spu::simulator
