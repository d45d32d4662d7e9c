// `compile` and `explain`.
#include "compiler/pipeline.h"
#include "generators/error.h"
#include "pictures/picture.h"
#include "runtime/names.h"
#include "tools/cli/commands.h"

#include <algorithm>
#include <fmt/format.h>
#include <regex>

namespace tilewright::cli {
namespace {

/// "", "u16", "u8x3" or the name of a picture file.
Format format_of(const std::string &word, Format format) {
    const std::string lower = text::lower_case(word);
    std::smatch parts;
    if (word.size() < 12 && std::regex_match(lower, parts, std::regex("([uif]\\d+)(?:x([1-9]\\d{0,2}))?"))) {
        const auto *type = std::ranges::find(type_names, parts.str(1));
        if (type == type_names.end()) {
            throw UsageError(
                fmt::format("{} is no sample type; use one such as u8, u16 or f32", parts.str(1)));
        }
        return {static_cast<tw_type>(type - type_names.begin()),
                parts[2].matched ? std::stoi(parts[2]) : format.channels};
    }
    if (!word.empty()) {
        const tw_view view = read_picture(word).view;
        format = {view.type, view.channels};
    }
    return format;
}

Ports ports_of(const PortOptions &options) {
    Ports ports{.inputs = {{main_input, options.format}}, .outputs = {}};
    for (const auto &[name, format] : named_values("--in", options.further_inputs, false)) {
        ports.inputs.push_back({name, format_of(format, options.format)});
    }
    for (const auto &[name, ignored] : named_values("--out", options.further_outputs, false)) {
        ports.outputs.push_back(name);
    }
    return ports;
}

} // namespace

int compile(const CompileOptions &options) {
    Pipeline(text::Source::from_argument(options.pipeline), options.schedule)
        .write_library(ports_of(options), options.name, options.folder, targets_of(options.targets));
    return 0;
}

int explain(const ExplainOptions &options) {
    if (options.spes != 0 && options.target != TW_SPU) {
        throw UsageError("--spes is for SPEs; add --target spu");
    }
    const Pipeline pipeline(text::Source::from_argument(options.pipeline), options.schedule);
    fmt::print("{}", pipeline.explain(ports_of(options), options.target, options.size.first,
                                      options.size.second, options.spes));
    return 0;
}

} // namespace tilewright::cli
