// Small SPU programs written as text, and jobs that run them.
#pragma once

#include "cell_spu_backend/isa/channels.h"
#include "cell_spu_backend/isa/program.h"
#include "cell_spu_backend/launch/launch.h"

#include <fmt/format.h>
#include <random>

namespace tilewright::spu::test {

/// An engine with a fixed seed, to which $TILEWRIGHT_SEED is added.
std::mt19937 seeded(unsigned seed);

/// Lines end with `;`, and may start with `label:`. The program starts at its first line.
Program parse(const std::string &source);

/// Puts any word in the preferred slot of a register.
std::string set(int number, std::uint32_t value);

// Pieces of programs. They use $70 to $72.
/// A command whose effective address is `offset` from argp ($4), or from envp ($5).
std::string dma(int opcode, int local, int offset, int size, int tag = 0, int base = 4);
std::string wait(std::uint32_t tags = 1, int mode = mfc::update_all);
/// Loops for about 22 cycles a turn.
std::string delay(int turns);
inline constexpr const char *finish = "stop 0x2000;";

/// Where the tests keep their buffers, clear of any code.
inline constexpr int buffer = 0x10000;
/// From an SPE's local store to its first signal register, in the simulator.
inline constexpr int to_signal = 0x5400c;

/// Programs with a megabyte of declared memory at argp, and the next SPE's local store at envp.
struct Job {
    explicit Job(const std::vector<Program> &programs);
    Job(std::initializer_list<std::string> sources);
    Job(const Job &) = delete;
    Job &operator=(const Job &) = delete;
    ~Job() = default;

    /// Gives the error, which is empty on success.
    std::string run(tw_spu_launcher launcher = tw_spu_simulate);
    [[nodiscard]] std::uint32_t word(int offset) const { return tw_spu_load(&memory[offset], 4); }

    std::vector<std::vector<std::uint8_t>> elves;
    std::vector<std::uint8_t> storage;
    std::uint8_t *memory; ///< Aligned to a megabyte, so that it crosses no multiple of 4 GiB.
    std::vector<tw_spu_range> ranges;
    tw_spu_stats stats{};
    tw_spu_job job{};
    tw_spu_result result = TW_SPU_DONE;
};

} // namespace tilewright::spu::test
