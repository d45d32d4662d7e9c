// An instruction, made ready to run many times.
#pragma once

#include "cell_spu_backend/simulator/semantics.h"

namespace tilewright::spu::simulator {

/// Two more registers stand for the operands that an instruction lacks.
inline constexpr int zero_register = register_count;
inline constexpr int discard_register = register_count + 1;
inline constexpr int register_slots = register_count + 2;

enum class Action : std::uint8_t {
    Illegal,
    Compute,
    ComputeDouble,
    Halt,
    Load,
    Store,
    Branch,
    Hint,
    Channel,
    Sync,
    Stop
};

/// An address or a branch's target is always the sum of the first two operands of a Function, and what is
/// stored or tested is the third.
struct Decoded {
    Quad immediate;
    Function function; ///< For a branch: whether it is taken.
    std::uint32_t hinted_branch;
    Action action;
    Op op;
    std::uint8_t a, b, c, result;
    std::uint8_t latency;
    bool second_of_pair; ///< It may issue together with the instruction before it.
    bool moves_stack;
};

/// `before` is the instruction at the previous address, or null.
Decoded predecode(std::uint32_t word, std::uint32_t address, const Decoded *before);

} // namespace tilewright::spu::simulator
