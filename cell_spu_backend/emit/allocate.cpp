// Linear-scan register allocation. A value has one register all its life, or none and is loaded at each use.
#include "cell_spu_backend/emit/blocks.h"

#include "generators/error.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <fmt/format.h>
#include <span>
#include <utility>

namespace tilewright::spu {
namespace {

/// The last registers take turns in holding spilled values.
constexpr int spare_registers = 8;
constexpr int first_spare = register_count - spare_registers;
constexpr double iterations_guess = 8;

struct Life {
    int first = -1, last = -1;
    double uses = 0;
    int writes = 0;
    const Operation *source = nullptr;
    int number = -1; ///< Its register, if it has one.
    int slot = -1;

    [[nodiscard]] bool is_constant() const { return writes == 1 && source->instruction.op == Op::lqa; }
    [[nodiscard]] double worth() const { return uses / (last - first + 1) / (is_constant() ? 2 : 1); }
};

std::vector<Life> find_lives(Blocks &routine) {
    std::vector<Life> lives(routine.registers);
    std::vector<int> starts;
    int at = 0;
    for (Block &block : routine.blocks) {
        starts.push_back(at);
        const auto touch = [&](int number) {
            Life &life = lives[number];
            life.first = life.first < 0 ? at : life.first;
            life.last = at;
            life.uses += std::pow(iterations_guess, block.depth);
        };
        for (Operation &operation : block.operations) {
            std::ranges::for_each(operation.reads(), [&](const int *number) { touch(*number); });
            if (const int number = operation.written(); number >= 0) {
                touch(number);
                ++lives[number].writes;
                lives[number].source = &operation;
            }
            ++at;
        }
        // What enters a loop must last through all of it.
        if (block.target >= 0 && block.target < std::ssize(starts)) {
            for (Life &life : lives) {
                if (life.first < starts[block.target] && life.last >= starts[block.target]) {
                    life.last = at;
                }
            }
        }
    }
    return lives;
}

/// Gives the bytes of stack that the spilled values need.
int assign(std::vector<Life> &lives) {
    std::vector<Life *> order;
    for (Life &life : std::span(lives).subspan(register_count)) {
        if (life.first >= 0) {
            order.push_back(&life);
        }
    }
    std::ranges::stable_sort(order, {}, &Life::first);

    // The register that has been free longest ties the fewest instructions to their order.
    std::deque<int> free;
    for (int number = reserved::count; number < first_spare; ++number) {
        free.push_back(number);
    }
    std::vector<Life *> active;
    for (Life *life : order) {
        std::erase_if(active, [&](const Life *other) {
            if (other->last <= life->first) {
                free.push_back(other->number);
            }
            return other->last <= life->first;
        });
        if (!free.empty()) {
            life->number = free.front();
            free.pop_front();
            active.push_back(life);
        } else if (Life *&least = *std::ranges::min_element(active, {}, &Life::worth);
                   least->worth() < life->worth()) {
            life->number = std::exchange(least->number, -1);
            least = life;
        }
    }

    std::vector<int> slots; // Until when each is taken.
    for (Life *life : order) {
        if (life->number < 0 && !life->is_constant()) {
            const auto slot = std::ranges::find_if(slots, [&](int until) { return until < life->first; });
            life->slot = static_cast<int>(slot - slots.begin());
            slots.resize(std::max<std::size_t>(slots.size(), life->slot + 1));
            slots[life->slot] = life->last;
        }
    }
    return static_cast<int>(slots.size()) * quad_bytes;
}

Operation on_stack(Op op, int number, const Life &life) {
    return {
        .instruction = {.op = op, .rt = number, .ra = stack_register, .immediate = life.slot * quad_bytes},
        .memory = 1 + life.slot};
}

std::vector<Operation> with_registers(const Block &block, const std::vector<Life> &lives, int &turn) {
    std::vector<Operation> result;
    for (Operation operation : block.operations) {
        const int written = operation.written();
        const bool spills = written >= register_count && lives[written].number < 0;
        if (spills && lives[written].is_constant()) {
            continue;
        }
        const auto place = [&](int number) {
            if (number < register_count) {
                return number;
            }
            return lives[number].number >= 0 ? lives[number].number
                                             : first_spare + (turn++ % spare_registers);
        };
        for (int *field : operation.reads()) {
            const int number = std::exchange(*field, place(*field));
            if (const Life &life = lives[number]; *field >= first_spare) {
                result.push_back(life.is_constant() ? *life.source : on_stack(Op::lqd, *field, life));
                result.back().instruction.rt = *field;
            }
        }
        if (written >= 0 && !operation.about().operands.reads('t')) {
            operation.instruction.rt = place(written);
        }
        result.push_back(operation);
        if (spills) {
            result.push_back(on_stack(Op::stqd, operation.instruction.rt, lives[written]));
        }
    }
    return result;
}

} // namespace

void allocate_registers(Blocks &routine) {
    Blocks original = routine;
    std::vector<Life> lives = find_lives(original);
    routine.stack_bytes = assign(lives);
    if (const int reach = range_of(Immediate::Offset).high; routine.stack_bytes > reach) {
        throw Error(fmt::format("a stage needs {} bytes of stack on the SPU, and the limit is {}; split its "
                                "expression into several stages",
                                routine.stack_bytes, reach));
    }
    int turn = 0;
    for (Block &block : routine.blocks) {
        block.operations = with_registers(block, lives, turn);
    }
}

} // namespace tilewright::spu
