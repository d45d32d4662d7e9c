// The options that several commands have.
#pragma once

#include "runtime/cpu.h"
#include "runtime/names.h"
#include "tools/front/exit_status.h"
#include "tools/front/machine.h"

#include <CLI/CLI.hpp>

namespace tilewright::cli {

/// An option that takes one of `names`, from `first` on, and stores its index.
template <typename Enum, std::size_t Count>
CLI::Option *add_choice(CLI::App &command, const std::string &flag, Enum &value,
                        const std::array<const char *, Count> &names, std::size_t first,
                        const std::string &help) {
    const auto store = [&](const std::string &word) {
        value = static_cast<Enum>(std::ranges::find(names, word) - names.begin());
    };
    return command.add_option_function<std::string>(flag, store, help)
        ->transform(
            CLI::IsMember(std::vector<std::string>(names.begin() + first, names.end()), CLI::ignore_case));
}

inline void add_spes(CLI::App &command, int &spes) {
    command.add_option("--spes", spes, "With --target spu, the number of SPEs (default: 8)")
        ->check(CLI::Range(1, int{TW_MAX_SPES}));
}

inline void add_threads(CLI::App &command, int &threads) {
    command.add_option("--threads", threads, "Threads (default: all that this process may use)")
        ->check(CLI::Range(0, runtime::max_threads));
}

inline void add_machine_options(CLI::App &command, MachineOptions &options) {
    add_choice(command, "--target", options.target, target_names, 0, "Where to run (default: cpu)");
    add_threads(command, options.threads);
    command.add_option("--device", options.device, "With --target cuda, the GPU's number (default: 0)")
        ->check(CLI::NonNegativeNumber.description(""));
    add_spes(command, options.spes);
    command.add_option("--stats", options.stats, "With --target spu, write simulated cycles and DMA as JSON")
        ->type_name("FILE");
    command.add_option("--trace", options.trace, "With --target spu, write a simulated trace for Perfetto")
        ->type_name("FILE");
}

/// Reads the words into the command's options, runs `job`, and gives the exit status.
inline int parse_and_run(CLI::App &command, int argc, char **argv, const std::function<int()> &job) {
    return exit_status_of([&] {
        try {
            command.parse(argc, argv);
        } catch (const CLI::ParseError &error) {
            return command.exit(error) == 0 ? 0 : 2;
        }
        return job();
    });
}

} // namespace tilewright::cli
