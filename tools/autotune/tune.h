// The autotuner's three commands.
#pragma once

#include "tools/autotune/subject.h"

namespace tilewright::tune {

struct Options {
    SubjectOptions subject;
    double budget = 60;         ///< Seconds, in all.
    std::filesystem::path file; ///< The schedule to write. If it is there already, it is a starting point.
    unsigned seed = 1;
};

/// Searches here. FILE.journal lets the same command go on where an interrupted one stopped.
void tune(const Options &options);

/// Builds candidates into `folder`, with a program that times them on a machine that has no compiler.
void write_bundle(const Options &options, const std::filesystem::path &folder);
/// Writes the schedule that won there.
void read_bundle(const std::filesystem::path &folder, const std::filesystem::path &file);

} // namespace tilewright::tune
