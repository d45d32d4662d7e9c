// A routine as straight-line blocks, and the passes that take it from a Flow to lines of a Program.
#pragma once

#include "cell_spu_backend/emit/flow.h"
#include "cell_spu_backend/isa/program.h"

namespace tilewright::spu {

/// The registers that keep their meaning between commands. Routines have the others.
namespace reserved {
inline constexpr int next_command = 2;
inline constexpr int command = 3;
inline constexpr int signals = 4; ///< And the next: the signals that have come and not been awaited yet.
inline constexpr int count = 6;
} // namespace reserved

inline constexpr const char *uniforms_label = "uniforms";
inline constexpr const char *dispatch_label = "dispatch";

struct Operation {
    Instruction instruction;
    Op twin = Op::nop;
    /// A load or store keeps its order with those of the same number, unless that is negative.
    int memory = -1;
    bool pairs_with_next = false;

    [[nodiscard]] const OpInfo &about() const { return info(instruction.op); }
    [[nodiscard]] std::vector<int *> reads();
    /// The register written, or -1.
    [[nodiscard]] int written() const { return about().operands.writes_rt ? instruction.rt : -1; }
};

struct Block {
    /// A last operation that branches stays last. It skips the loop that follows, or repeats its own.
    std::vector<Operation> operations;
    int target = -1; ///< The block that the branch goes to.
    int depth = 0;
    int cycles = 0; ///< Once it is scheduled.
};

/// Virtual registers are numbered from register_count.
struct Blocks {
    std::vector<Block> blocks;
    int registers = register_count;
    int stack_bytes = 0;
};

/// The constants of a program, by their labels.
class ConstantPool {
public:
    std::string label(const Quad &bytes);
    std::vector<Constant> constants;

private:
    std::map<Quad, std::string> labels_;
};

Blocks linearise(const Flow &flow, ConstantPool &pool);

/// Orders a block for the two pipes. Before registers are allocated, it keeps down how many are live.
void schedule(Block &block);

/// What does not fit in the registers goes to the stack, or is loaded again if it is a constant.
void allocate_registers(Blocks &routine);

/// Aligns pairs and hints branches. Labels start with `name`, and the last branch goes to the dispatcher.
std::vector<Line> to_lines(const Blocks &routine, const std::string &name);

/// All of the passes before to_lines.
Blocks compile(const Flow &flow, ConstantPool &pool);

} // namespace tilewright::spu
