// Writes libtilewright.a and tilewright_operators.h into a folder.
#include "compiler/archive.h"
#include "compiler/files.h"
#include "compiler/header.h"
#include "compiler/program.h"
#include "compiler/schedule_file.h"
#include "compiler/settings.h"
#include "compiler/text/variants.h"
#include "generators/error.h"
#include "generators/operators.h"
#include "runtime/names.h"
#include "tools/report_errors.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tilewright {
namespace {

constexpr const char *header = R"(/* Made from the operators' declarations. Include tilewright.h, not this. */
#ifndef TILEWRIGHT_OPERATORS_H
#define TILEWRIGHT_OPERATORS_H

/** Applies X to the name of each operator. */
#define TW_OPERATORS(X){}

#ifdef __cplusplus
extern "C" {{
#endif

{}
#ifdef __cplusplus
}}
#endif

#endif
)";

/// GPU code is long. Where 3 and 4 channels have variants of their own, it keeps those for the most usual
/// parameters, and leaves other parameters and counts to the most general.
std::vector<Algorithm> thinned_for_gpu(std::vector<Algorithm> variants) {
    const auto channels = [](const Algorithm &variant) { return variant.inputs[0].channels; };
    const bool by_count = std::ranges::count(variants, 3, channels) != 0;
    for (std::size_t i = 1; i + 1 < variants.size() && by_count; ++i) {
        const int count = channels(variants[i]);
        variants[i].is_for_gpu = count == 1 || (count != 0 && count != channels(variants[i - 1]));
    }
    return variants;
}

/// The operator with every parameter open, for each sample type. A tuned schedule goes to the variant that it
/// was measured on.
Program program_for(const OperatorEntry &op, const std::vector<ScheduleFile> &tuned) {
    std::vector<std::string> arguments;
    std::ranges::transform(op.parameters, std::back_inserter(arguments), [](const FieldInfo &field) {
        return fmt::format("{0}={1}{0}", field.name, field.domain.is_image() ? "" : "$");
    });
    const text::Script script =
        text::parse({.text = fmt::format("{}({})", op.info.name, fmt::join(arguments, ", "))});

    Program program{.name = fmt::format("tw_{}", op.info.name), .targets = targets_of({"x86", "cuda"})};
    for (const tw_type type : {TW_F32, TW_U16, TW_U8}) {
        Ports ports{.inputs = {{main_input, {type}}}};
        for (const FieldInfo &field : op.parameters) {
            if (field.domain.is_image()) {
                ports.inputs.push_back({field.name, field.domain.kind == Domain::Kind::weights
                                                        ? Format{TW_F32, 1}
                                                        : Format{type}});
            }
        }
        const std::vector<Algorithm> variants = thinned_for_gpu(text::library_variants_for(script, ports));
        for (const ScheduleFile &file : tuned) {
            const nlohmann::json call = nlohmann::json::parse(file.measured)["call"];
            if (file.pipeline == script.source.text && call["inputs"][0]["type"] == type_name(type)) {
                Arguments values{.scalars = call["scalars"], .sizes = {}};
                for (const nlohmann::json &input : call["inputs"]) {
                    values.sizes.push_back({input["width"], input["height"], input["channels"]});
                }
                program.own_schedules[program.variants.size() + variant_for(variants, values)] =
                    file.schedule;
            }
        }
        program.variants.insert(program.variants.end(), variants.begin(), variants.end());
    }
    return program;
}

void prebuild(const std::filesystem::path &folder, std::span<char *> schedules) {
    std::vector<ScheduleFile> tuned;
    std::ranges::transform(schedules, std::back_inserter(tuned), read_schedule);
    std::size_t used = 0;
    std::vector<std::string> objects;
    std::string names;
    std::vector<std::string> declarations;
    for (const OperatorEntry &op : operators()) {
        const Program program = program_for(op, tuned);
        used += program.own_schedules.size();
        std::ranges::move(compile_objects(program), std::back_inserter(objects));
        names += fmt::format(" \\\n    X({})", op.info.name);
        declarations.push_back(c_declarations(program.name, program.variants, op.info.summary));
    }
    if (used != tuned.size()) {
        throw Error(
            "a tuned schedule is for no variant, or for the same as another; run schedules/tuned/remake");
    }
    std::filesystem::create_directories(folder);
    StagedFiles files;
    files.add(folder / "libtilewright.a", archive("tilewright", objects));
    files.add(folder / "tilewright_operators.h", fmt::format(header, names, fmt::join(declarations, "\n")));
    files.commit();
}

} // namespace
} // namespace tilewright

int main(int argc, char **argv) {
    return tilewright::report_errors([&] {
        if (argc < 2) {
            throw tilewright::UsageError("give the folder to write to, and any tuned schedules");
        }
        tilewright::prebuild(argv[1], {argv + 2, argv + argc});
        return 0;
    });
}
