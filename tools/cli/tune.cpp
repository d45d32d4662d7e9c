#include "tools/autotune/tune.h"
#include "generators/error.h"
#include "tools/cli/commands.h"

namespace tilewright::cli {

int tune(const TuneOptions &options) {
    if (options.output.empty() && options.bundle.empty()) {
        throw UsageError("give the schedule file to write, with -o FILE");
    }
    if (!options.results.empty()) {
        tune::read_bundle(options.results, options.output);
        return 0;
    }
    if (options.pipeline.empty() || options.input.empty()) {
        throw UsageError("give a PIPELINE, and with --input a picture like those that it will get");
    }
    if (options.spes != 0 && options.target != TW_SPU) {
        throw UsageError("--spes is for SPEs; add --target spu");
    }
    const auto by_name = [](const char *option, const std::vector<std::string> &words) {
        const auto pairs = named_values(option, words, true);
        return std::map(pairs.begin(), pairs.end());
    };
    tune::Options tuning{.subject = {.pipeline = options.pipeline,
                                     .generator = options.generator,
                                     .input = options.input,
                                     .further_inputs = by_name("--in", options.further_inputs),
                                     .settings = by_name("--set", options.settings),
                                     .size = options.size,
                                     .type = options.format.type,
                                     .channels = options.format.channels,
                                     .target = options.target,
                                     .threads = options.target == TW_SPU ? options.spes : options.threads},
                         .budget = options.budget,
                         .file = options.output,
                         .seed = options.seed};
    for (const auto &[name, ignored] : named_values("--out", options.further_outputs, false)) {
        tuning.subject.further_outputs.push_back(name);
    }
    // A generator's parameters keep their case.
    for (const std::string &word : options.parameters) {
        tuning.subject.parameters[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    options.bundle.empty() ? tune::tune(tuning) : tune::write_bundle(tuning, options.bundle);
    return 0;
}

} // namespace tilewright::cli
