// Runs one SPU's instructions in order, and counts the cycles that its two pipes would take.
#include "cell_spu_backend/simulator/machine.h"

#include <algorithm>

namespace tilewright::spu::simulator {
namespace {

constexpr std::uint32_t quadword_mask = local_store_bytes - 16;
constexpr std::uint32_t word_mask = local_store_bytes - 4;

bool stack_overrun(Machine &machine, const Spe &spe, std::uint32_t address) {
    return machine.fault(spe, "stack overrun: it reaches %s0x%05x, and has only 0x%05x to 0x%05x",
                         static_cast<std::int32_t>(address) < 0 ? "-" : "", std::min(address, -address),
                         spe.stack_limit, local_store_bytes);
}

bool load(Machine &machine, const Spe &spe, std::uint32_t address, Quad &value) {
    address &= quadword_mask;
    if (const Claimants writers = spe.store.writers[address / 16]; writers != 0) [[unlikely]] {
        return machine.conflict(spe, "loads from", spe, address, writers);
    }
    value = reversed(read_quad(&spe.store.bytes[address]));
    return true;
}

bool store(Machine &machine, Spe &spe, const Decoded &instruction, std::uint32_t address, Quad value) {
    if (instruction.a == stack_register && address - spe.stack_limit >= local_store_bytes - spe.stack_limit)
        [[unlikely]] {
        return stack_overrun(machine, spe, address);
    }
    address &= quadword_mask;
    if (const Claimants users = spe.store.users[address / 16]; users != 0) [[unlikely]] {
        return machine.conflict(spe, "stores to", spe, address, users);
    }
    const Quad bytes = reversed(value);
    if (!machine.changed) {
        machine.changed = any(bytes ^ read_quad(&spe.store.bytes[address]));
    }
    write_quad(&spe.store.bytes[address], bytes);
    return true;
}

/// The cycles lost after a branch that issued at `now` and leads to `next`.
Cycle branch_delay(const Spe &spe, bool taken, std::uint32_t next, Cycle now) {
    const Hint &hint = spe.hint;
    if (!hint.live || hint.branch != spe.pc || spe.stats.instructions - hint.instructions <= hint_lead) {
        return taken ? branch_miss_cycles : 0;
    }
    const Cycle late = std::max(now, hint.issued + hint_cycles) - now;
    return taken && next == hint.target ? late : branch_miss_cycles;
}

bool stop(Machine &machine, Spe &spe, int signal) {
    if ((signal & ~0xff) != exit_signal) {
        return machine.fault(spe, "stopped with signal %#x, where a program ends with %#x", signal,
                             exit_signal);
    }
    if (signal != exit_signal) {
        return machine.fault(spe, "ended with status %d", signal - exit_signal);
    }
    const int tag = std::countr_zero(spe.mfc.unwaited_tags);
    if (tag < atomic_tag) {
        return machine.fault(spe, "ended before the wait for tag %d", tag);
    }
    if (tag == atomic_tag) {
        return machine.fault(spe, "ended before the status of its atomic command was read");
    }
    spe.state = State::Stopped;
    return true;
}

/// What an instruction does, beyond what its operands settle.
struct Effect {
    Quad result;
    Cycle issued;
    Cycle delay; ///< Further cycles in which nothing issues.
    std::uint32_t next;
    bool falls_through;
};

/// False if the instruction must be tried again, or has faulted.
[[gnu::always_inline]] inline bool act(Machine &machine, Spe &spe, const Decoded &instruction,
                                       Effect &effect) {
    const Quad a = spe.registers[instruction.a];
    const Quad b = spe.registers[instruction.b] | instruction.immediate;
    const Quad c = spe.registers[instruction.c];
    if (instruction.action == Action::Compute) [[likely]] {
        effect.result = instruction.function(a, b, c);
        return true;
    }
    const std::uint32_t address = preferred(a + b);
    switch (instruction.action) {
    case Action::Load:
        return load(machine, spe, address, effect.result);
    case Action::Store:
        return store(machine, spe, instruction, address, c);
    case Action::Branch:
        effect.result = from_preferred(effect.next);
        effect.falls_through = preferred(instruction.function(a, b, c)) == 0;
        effect.next = effect.falls_through ? effect.next : address & word_mask;
        effect.delay = branch_delay(spe, !effect.falls_through, effect.next, effect.issued);
        spe.stats.branch_miss_cycles += effect.delay;
        return true;
    case Action::Hint:
        spe.hint = {true, instruction.hinted_branch, address & word_mask, effect.issued,
                    spe.stats.instructions};
        return true;
    case Action::ComputeDouble:
        effect.result = instruction.function(a, b, c);
        effect.delay = info(instruction.op).blocks();
        spe.stats.dependency_stalls += effect.delay;
        return true;
    case Action::Channel: {
        std::uint32_t value = preferred(c);
        Cycle now = effect.issued;
        const bool done = use_channel(machine, spe, instruction.op, address, value, now);
        effect.result = from_preferred(value);
        effect.issued = now;
        return done;
    }
    case Action::Halt:
        return preferred(instruction.function(a, b, c)) == 0 ||
               machine.fault(spe, "halted, comparing %#x with %#x", preferred(a), preferred(b));
    case Action::Sync: // Fetching starts again, as after a miss.
        spe.hint.live = false;
        effect.delay = branch_miss_cycles;
        spe.stats.branch_miss_cycles += effect.delay;
        return true;
    case Action::Stop:
        return stop(machine, spe, static_cast<int>(address));
    default:
        return machine.fault(spe, "illegal instruction");
    }
}

} // namespace

void run(Machine &machine, Spe &spe, Cycle horizon) {
    spe.state = State::Running;
    const Span text = spe.text;
    const Decoded *const code = spe.code;
    while (spe.cycle < horizon && spe.state == State::Running) {
        const Cycle cycle = spe.cycle;
        const Decoded &instruction = code[(spe.pc - text.start) / 4];
        const Cycle earliest = cycle - static_cast<Cycle>(instruction.second_of_pair && spe.fell_through);
        const Cycle ready = std::max(
            {earliest, spe.ready[instruction.a], spe.ready[instruction.b], spe.ready[instruction.c]});
        Effect effect{Quad{}, ready, 0, spe.pc + 4, true};
        if (!act(machine, spe, instruction, effect)) [[unlikely]] {
            spe.state = State::Blocked;
            return;
        }
        if (instruction.moves_stack) [[unlikely]] {
            const std::uint32_t top = preferred(effect.result);
            if (top < spe.stack_limit || top > local_store_bytes) {
                stack_overrun(machine, spe, top);
                return;
            }
        }
        spe.registers[instruction.result] = effect.result;
        spe.ready[instruction.result] = effect.issued + instruction.latency;
        ++spe.stats.instructions;
        spe.stats.dual_issues += static_cast<Cycle>(effect.issued < cycle);
        spe.stats.dependency_stalls += std::max(ready, cycle) - cycle;
        spe.cycle = effect.issued + 1 + effect.delay;
        spe.fell_through = effect.falls_through;
        if (effect.next - text.start >= text.size && spe.state == State::Running) [[unlikely]] {
            machine.fault(spe, "goes on to 0x%05x, and the code is only 0x%05x to 0x%05x", effect.next,
                          text.start, text.end());
            return;
        }
        spe.pc = effect.next;
    }
}

} // namespace tilewright::spu::simulator
