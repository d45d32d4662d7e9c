#include "compiler/pipeline.h"

#include "compiler/cache.h"
#include "compiler/explain.h"
#include "compiler/library.h"
#include "compiler/passes.h"
#include "compiler/schedule_file.h"
#include "compiler/settings.h"
#include "compiler/text/variants.h"
#include "generators/error.h"

#include <fmt/format.h>

namespace tilewright {

Pipeline::Pipeline(text::Source source) : Pipeline(std::move(source), Schedule{}) {}

Pipeline::Pipeline(text::Source source, const Schedule &schedule)
    : script_(text::parse(std::move(source))), schedule_(std::make_shared<Schedule>(schedule)) {}

Pipeline::Pipeline(text::Source source, const std::filesystem::path &schedule) : Pipeline(std::move(source)) {
    if (!schedule.empty()) {
        schedule_ = std::make_shared<Schedule>(read_schedule(schedule).for_pipeline(script_.source.text));
    }
}

Pipeline::Pipeline(text::Source source, const std::string &schedule, const std::string &name)
    : Pipeline(std::move(source)) {
    schedule_ = std::make_shared<Schedule>(parse_schedule(schedule, name).for_pipeline(script_.source.text));
}

std::string Pipeline::cache_key(const Ports &ports, tw_target target) const {
    std::string key = fmt::format("{}\n{}\n", static_cast<int>(target), fmt::join(ports.outputs, ","));
    for (const auto &[name, format] : ports.inputs) {
        key += fmt::format("{}: {},", name, describe(format));
    }
    return key + "\n" + to_json({*schedule_}) + script_.source.text;
}

const Executable &Pipeline::executable(const Ports &ports, tw_target target) {
    target = runnable_target(target);
    auto found = executables_.find({ports, target});
    if (found == executables_.end()) {
        const std::string object = cached(cache_key(ports, target), [&] {
            return compile_executable(text::variants_for(script_, ports), target, *schedule_);
        });
        found = executables_.try_emplace({ports, target}, object, target).first;
    }
    return found->second;
}

const std::vector<Executable> &Pipeline::passes(const Ports &ports, tw_target target) {
    target = runnable_target(target);
    if (const auto found = passes_.find({ports, target}); found != passes_.end()) {
        return found->second;
    }
    const auto passes = passes_of(text::variants_for(script_, ports));
    if (passes.size() == 1) {
        return passes_[{ports, target}] = {executable(ports, target)};
    }
    std::vector<Executable> executables;
    for (const std::vector<Algorithm> &pass : passes) {
        const std::string key = fmt::format("pass {}\n{}", executables.size(), cache_key(ports, target));
        const std::string object = cached(key, [&] {
            check_schedule(*schedule_, text::variants_for(script_, ports), {target});
            return compile_executable(pass, target, schedule_of_pass(*schedule_, pass));
        });
        executables.emplace_back(object, target);
    }
    return passes_[{ports, target}] = executables;
}

std::vector<OpenParameter> Pipeline::parameters(const Ports &ports) const {
    Forks none;
    std::vector<OpenParameter> open;
    for (const Algorithm::Scalar &scalar : text::elaborate(script_, ports, none).scalars) {
        open.push_back({scalar.name, scalar.choices});
    }
    return open;
}

std::vector<double> Pipeline::scalars(const Ports &ports,
                                      const std::map<std::string, std::string> &settings) const {
    Forks none;
    const std::vector<Algorithm::Scalar> open = text::elaborate(script_, ports, none).scalars;
    std::vector<std::string> names;
    std::ranges::transform(open, std::back_inserter(names), &Algorithm::Scalar::name);
    for (const auto &[name, setting] : settings) {
        if (std::ranges::count(names, name) == 0) {
            throw UsageError(fmt::format("the pipeline has no ${}; {}", name,
                                         text::suggest(name, names, "write it there, within single quotes")));
        }
    }
    std::vector<double> values;
    for (const Algorithm::Scalar &scalar : open) {
        if (!settings.contains(scalar.name)) {
            throw UsageError(fmt::format("${0} has no value; give one with --set {0}=VALUE", scalar.name));
        }
        values.push_back(setting_value(scalar, settings.at(scalar.name)));
    }
    return values;
}

void Pipeline::write_library(const Ports &ports, const std::string &name, const std::filesystem::path &folder,
                             const std::vector<tw_target> &targets) const {
    tilewright::write_library({name, text::library_variants_for(script_, ports), targets, *schedule_},
                              script_.source.text, folder);
}

std::string Pipeline::explain(const Ports &ports, tw_target target, int width, int height, int spes) const {
    // Explaining runs nothing, so any instruction set or device will do.
    const bool named = target != TW_CPU;
    return tilewright::explain(text::variants_for(script_, ports), named ? target : runnable_target(target),
                               *schedule_, width, height, spes);
}

} // namespace tilewright
