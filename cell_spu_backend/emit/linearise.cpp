// From a Flow to blocks. A node is emitted when it is first needed, into the open block of its own loop.
#include "cell_spu_backend/emit/blocks.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace tilewright::spu {
namespace {

Operation copy(int to, int from) {
    return {.instruction = {.op = Op::ori, .rt = to, .ra = from}, .twin = Op::rotqbyi};
}

bool reads(Operation &operation, int number) {
    return std::ranges::any_of(operation.reads(), [&](const int *read) { return *read == number; });
}

class Lineariser {
public:
    Lineariser(const Flow &flow, ConstantPool &pool)
        : flow_(flow), pool_(pool), registers_(flow.size(), -1) {}

    Blocks run() {
        open_block(0);
        emit_steps(flow_.loops[0]);
        return std::move(routine_);
    }

private:
    int open_block(int depth) {
        open_.resize(depth + 1);
        open_[depth] = static_cast<int>(routine_.blocks.size());
        routine_.blocks.push_back({.depth = depth});
        return open_[depth];
    }

    std::vector<Operation> &block(int depth) { return routine_.blocks[open_[depth]].operations; }
    int fresh() { return routine_.registers++; }

    void emit_steps(const Loop &loop) {
        for (const Loop::Step &step : loop.steps) {
            if (step.effect != no_value) {
                emit(step.effect);
            } else {
                emit_loop(flow_.loops[step.loop]);
            }
        }
    }

    void emit_loop(const Loop &loop) {
        const int outer = loop.depth - 1;
        const int before = open_[outer];
        const auto start_from = [&](Value first) {
            const Operation start = copy(fresh(), emit(first));
            block(outer).push_back(start);
            return start.instruction.rt;
        };
        const int left = start_from(loop.count);
        for (const Loop::Carried &carried : loop.carried) {
            registers_[carried.value] = start_from(carried.first);
        }
        const int top = open_block(loop.depth);
        emit_steps(loop);
        hand_on(loop);
        block(loop.depth).push_back({{.op = Op::ai, .rt = left, .ra = left, .immediate = -1}});
        block(loop.depth).push_back({{.op = Op::brnz, .rt = left}});
        routine_.blocks[open_[loop.depth]].target = top;

        block(outer).push_back({{.op = Op::brz, .rt = left}});
        const int after = open_block(outer);
        routine_.blocks[before].target = after;
    }

    void hand_on(const Loop &loop) {
        std::vector<std::pair<int, int>> moves;
        for (const Loop::Carried &carried : loop.carried) {
            if (carried.next != carried.value) {
                moves.emplace_back(registers_[carried.value], emit(carried.next));
            }
        }
        std::vector<Operation> &last = block(loop.depth);
        for (auto &[to, from] : moves) {
            // All are handed on at once, so one that is itself replaced is set aside.
            if (std::ranges::count(moves, from, &std::pair<int, int>::first) != 0) {
                const int aside = fresh();
                last.push_back(copy(aside, std::exchange(from, aside)));
            }
        }
        std::map<int, int> renamed;
        for (const auto &[to, from] : moves) {
            if (renamed.contains(from)) {
                last.push_back(copy(to, renamed[from]));
            } else if (compute_in_place(last, from, to)) {
                renamed[from] = to;
            } else {
                last.push_back(copy(to, from));
            }
        }
    }

    /// Renames `from` to `to`, if it is made in this block after the last use of `to`.
    static bool compute_in_place(std::vector<Operation> &operations, int from, int to) {
        const auto made = std::ranges::find(operations, from, &Operation::written);
        if (made == operations.end() ||
            std::any_of(made + 1, operations.end(), [&](Operation &later) { return reads(later, to); })) {
            return false;
        }
        for (Operation &operation : operations) {
            Instruction &instruction = operation.instruction;
            for (int *field : {&instruction.rt, &instruction.ra, &instruction.rb, &instruction.rc}) {
                *field = *field == from ? to : *field;
            }
        }
        return true;
    }

    int emit(Value value) {
        if (value == no_value) {
            return 0;
        }
        if (registers_[value] < 0) {
            registers_[value] = emit_node(flow_[value]);
        }
        return registers_[value];
    }

    int emit_node(const Node &node) {
        Operation operation{.instruction = {.op = node.op, .immediate = node.immediate},
                            .twin = node.twin,
                            .memory = node.serial != 0 ? 0 : -1};
        Instruction &instruction = operation.instruction;
        const int depth = flow_.loops[node.loop].depth;
        switch (node.kind) {
        case Node::Kind::command:
            return reserved::command;
        case Node::Kind::result:
            return registers_[node.in[0]];
        case Node::Kind::constant:
            instruction = {.op = Op::lqa, .rt = fresh(), .label = pool_.label(node.bytes)};
            break;
        case Node::Kind::uniform:
            instruction = {.op = Op::lqa,
                           .rt = fresh(),
                           .immediate = node.immediate * quad_bytes,
                           .label = uniforms_label};
            break;
        default:
            instruction.ra = emit(node.in[0]);
            instruction.rb = emit(node.in[1]);
            instruction.rc = emit(node.in[2]);
            const Operands &operands = info(node.op).operands;
            instruction.rt = operands.writes_rt ? fresh() : instruction.rc;
            if (operands.writes_rt && operands.reads('t')) {
                block(depth).push_back(copy(instruction.rt, instruction.rc));
            }
        }
        block(depth).push_back(operation);
        return instruction.rt;
    }

    const Flow &flow_;
    ConstantPool &pool_;
    std::vector<int> registers_;
    std::vector<int> open_; ///< The open block at each depth.
    Blocks routine_;
};

} // namespace

std::vector<int *> Operation::reads() {
    const std::array fields{&instruction.ra, &instruction.rb, &instruction.rc};
    std::vector<int *> found;
    for (const char letter : about().operands.read) {
        found.push_back(letter == 't' ? &instruction.rt : fields[letter - 'a']);
    }
    return found;
}

std::string ConstantPool::label(const Quad &bytes) {
    const auto [entry, is_new] = labels_.try_emplace(bytes, fmt::format("constant_{}", constants.size()));
    if (is_new) {
        constants.push_back({.label = entry->second, .bytes = {bytes.begin(), bytes.end()}});
    }
    return entry->second;
}

Blocks linearise(const Flow &flow, ConstantPool &pool) {
    return Lineariser(flow, pool).run();
}

Blocks compile(const Flow &flow, ConstantPool &pool) {
    Blocks routine = linearise(flow, pool);
    std::ranges::for_each(routine.blocks, schedule);
    allocate_registers(routine);
    // Again, for the loads and stores that spilling has added.
    std::ranges::for_each(routine.blocks, schedule);
    return routine;
}

} // namespace tilewright::spu
