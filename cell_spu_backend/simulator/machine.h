// The state of a simulated Cell, and the parts that act on it.
#pragma once

#include "cell_spu_backend/launch/launch.h"
#include "cell_spu_backend/simulator/decoded.h"
#include "cell_spu_backend/simulator/mfc.h"

#include <span>

namespace tilewright::spu::simulator {

enum class State : std::uint8_t { Running, Blocked, Stopped };

struct Hint {
    bool live;
    std::uint32_t branch, target;
    Cycle issued;
    std::uint64_t instructions; ///< How many had run before it.
};

using Registers = std::array<Quad, register_slots>;

/// Made by calloc, so that the pages that a program never needs cost nothing.
struct Spe {
    int index;
    State state;
    std::uint32_t pc;
    Cycle cycle;       ///< The first in which nothing has issued.
    bool fell_through; ///< The instruction before `pc` was the last to issue.
    Hint hint;
    Registers registers;
    std::array<Cycle, register_slots> ready; ///< When each register's value can be used.

    Span text;
    Decoded *code;
    std::uint32_t stack_limit;

    tw_spe_stats stats;
    Cycle computing_since;

    Registers remembered_registers; ///< The watchdog's.
    std::uint32_t remembered_pc;

    LocalStore store;
    Mfc mfc;
};

/// A short piece of a message.
struct Text {
    std::array<char, 160> letters;

    [[nodiscard]] const char *c_str() const { return letters.data(); }
};

[[gnu::format(printf, 1, 2)]] Text text(const char *format, ...);

struct Machine {
    explicit Machine(tw_spu_job &settings) : job(settings) {}
    Machine(const Machine &) = delete;
    Machine &operator=(const Machine &) = delete;
    ~Machine();

    [[nodiscard]] std::span<Spe *const> spes() const { return {all_spes.data(), spe_count}; }
    [[nodiscard]] bool failed() const { return result != TW_SPU_DONE; }

    // These keep the first message, and return false.
    [[gnu::format(printf, 3, 4)]] bool fail(tw_spu_result kind, const char *format, ...);
    /// Names the SPE and the instruction that it is at.
    [[gnu::format(printf, 3, 4)]] bool fault(const Spe &spe, const char *format, ...);
    /// The fault of an access to a quadword of `owner` on which `claimants` have a claim.
    bool conflict(const Spe &spe, const char *access, const Spe &owner, std::uint32_t address,
                  Claimants claimants);

    void record(tw_spu_event event) const;
    /// Records what the SPE has computed since it last waited.
    void record_compute(const Spe &spe, Cycle end) const;

    tw_spu_job &job;
    tw_spu_result result = TW_SPU_DONE;
    std::array<Spe *, TW_MAX_SPES> all_spes{};
    std::size_t spe_count = 0;

    Cycle memory_free = 0, bus_free = 0;
    std::size_t likely_range = 0; ///< The declared range that served last.
    bool changed = false;         ///< Some byte or signal has changed since the watchdog looked.
};

/// The instruction at an SPE's program counter, as text.
Text current_instruction(const Spe &spe);

/// Adds the job's next SPE, with its executable loaded.
bool add_spe(Machine &machine);

/// Runs instructions until the cycle `horizon`, or until the SPE blocks, stops or faults.
void run(Machine &machine, Spe &spe, Cycle horizon);

/// Does rdch, wrch or rchcnt, at `now` or at a later cycle, to which it sets `now`. `value` is what is
/// written, and becomes what is read. False if the SPE must try again later, or has faulted.
bool use_channel(Machine &machine, Spe &spe, Op op, std::uint32_t channel, std::uint32_t &value, Cycle &now);

/// Checks the command that the channels describe, claims its buffers, and starts it in a free slot.
bool issue_command(Machine &machine, Spe &spe, int slot, std::uint32_t opcode, Cycle now);

/// Settles which of an MFC's commands acts next.
void plan_next_event(Mfc &mfc);

/// Moves lines and completes commands, in the order of time, up to the cycle `horizon`. Gives the time of the
/// next event, or `never`.
Cycle advance_transfers(Machine &machine, Cycle horizon);

/// Moves all of a command's bytes, and frees its slot.
void complete_command(Machine &machine, Spe &spe, int slot);

} // namespace tilewright::spu::simulator
