// The commands of `tilewright`, with their options as the command line gave them. Each returns an exit
// status.
#pragma once

#include "compiler/formats.h"
#include "pictures/rows.h"
#include "tools/front/machine.h"

#include <filesystem>
#include <map>

namespace tilewright::cli {

struct RunOptions : MachineOptions {
    std::string pipeline;
    std::vector<std::filesystem::path> inputs;
    std::filesystem::path output;
    std::vector<std::string> further_inputs, further_outputs, settings; ///< Each is NAME=VALUE.
    std::string suffix;
    std::int64_t memory = Allowance::default_bytes;
    std::filesystem::path schedule;
};

/// For commands that see the formats of images and no pixels.
struct PortOptions {
    std::string pipeline;
    Format format;
    std::vector<std::string> further_inputs, further_outputs;
    std::filesystem::path schedule;
};

struct CompileOptions : PortOptions {
    std::string name;
    std::vector<std::string> targets{"x86"};
    std::filesystem::path folder;
};

struct ExplainOptions : PortOptions {
    tw_target target = TW_CPU;
    std::pair<int, int> size{1920, 1080};
    int spes = 0;
};

struct TuneOptions : PortOptions {
    std::filesystem::path input, output, bundle, results;
    std::string generator;
    std::vector<std::string> settings, parameters; ///< Each is NAME=VALUE.
    std::pair<int, int> size{0, 0};
    tw_target target = TW_CPU;
    int threads = 0, spes = 0;
    double budget = 60;
    unsigned seed = 1;
};

struct PeakOptions {
    bool corners; ///< Or else matches.
    int count;
    std::filesystem::path scores;
    double quality = 0.01;
    double distance = 10;
    tw_method method = TW_CCOEFF_NORMED;
};

int run(const RunOptions &options);
int compile(const CompileOptions &options);
int explain(const ExplainOptions &options);
int tune(const TuneOptions &options);
int list_operators();
int list_peaks(const PeakOptions &options);

/// A command that is a program of its own, beside this one.
struct App {
    const char *name, *summary, *needs;
};
/// Replaces this process. `words` start with the command's name, and end with null.
[[noreturn]] void become_app(const App &app, char **words);

/// Splits each NAME=VALUE of an option, with the name in lower case. Throws UsageError for a name given
/// twice.
std::vector<std::pair<std::string, std::string>>
named_values(const char *option, const std::vector<std::string> &words, bool needs_value);

} // namespace tilewright::cli
