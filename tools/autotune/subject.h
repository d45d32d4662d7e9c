// What is tuned: pipeline text or a generator, with the pixels and parameters of a typical call.
#pragma once

#include "schedules/algorithm.h"
#include "tools/autotune/job.h"

#include <filesystem>

namespace tilewright::tune {

/// As the command line gives it.
struct SubjectOptions {
    std::string pipeline; ///< Text, a .tw file, or a module of generators.
    std::string generator;
    std::filesystem::path input;
    std::map<std::string, std::string> further_inputs, settings, parameters;
    std::vector<std::string> further_outputs;
    std::pair<int, int> size{0, 0}; ///< The input is tiled or cut to this.
    tw_type type = TW_NO_TYPE;
    int channels = 0;
    tw_target target = TW_CPU;
    int threads = 0;
};

struct Subject {
    std::string description; ///< The pipeline's text, or the generator's name.
    bool is_text = true;
    std::vector<Algorithm> variants;
    std::size_t chosen = 0; ///< The variant that the job takes, and that is tuned.
    Job job;

    [[nodiscard]] const Algorithm &algorithm() const { return variants[chosen]; }
};

/// Starts no thread and no device, so that the process may fork afterwards.
Subject read_subject(const SubjectOptions &options);

} // namespace tilewright::tune
