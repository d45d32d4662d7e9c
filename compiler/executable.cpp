#include "compiler/executable.h"

#include "compiler/program.h"
#include "generators/error.h"
#include "runtime/cpu.h"
#include "runtime/names.h"

#include <fmt/format.h>

namespace tilewright {

tw_target runnable_target(tw_target target) {
    const tw_target best = runtime::best_instruction_set();
    if (target == TW_CUDA || target == TW_SPU) {
        return target;
    }
    if (target > best) {
        throw Error(fmt::format("this processor cannot run {}, its best is {}; use the target cpu",
                                target_names[target], target_names[best]));
    }
    return target == TW_CPU ? best : target;
}

std::string compile_executable(const std::vector<Algorithm> &variants, tw_target target,
                               const Schedule &schedule) {
    try {
        return compile_objects({.name = executable_name,
                                .variants = variants,
                                .targets = {runnable_target(target)},
                                .schedule = schedule})[0];
    } catch (const Halide::Error &error) {
        throw Error(error.what());
    }
}

Executable::Executable(const std::string &object, tw_target target)
    : object_(object), target_(target), invoke_(reinterpret_cast<decltype(invoke_)>(
                                            object_.symbol(std::string(executable_name) + invoke_suffix))) {}

void Executable::run(std::vector<tw_view> views, const std::vector<double> &scalars,
                     tw_context context) const {
    invoke(runtime::Request::run, views, scalars, context);
}

void Executable::shape(std::vector<tw_view> &views, const std::vector<double> &scalars) const {
    invoke(runtime::Request::shape, views, scalars, {});
}

void Executable::window(std::vector<tw_view> &views, const std::vector<double> &scalars) const {
    invoke(runtime::Request::window, views, scalars, {});
}

void Executable::invoke(runtime::Request request, std::span<tw_view> views, std::span<const double> scalars,
                        tw_context context) const {
    std::array<tw_view *, runtime::max_images> pointers{};
    for (std::size_t i = 0; i < views.size(); ++i) {
        pointers.at(i) = &views[i];
    }
    context.target = context.target == TW_CPU ? target_ : context.target;
    const tw_status status = invoke_(&context, request, pointers.data(), scalars.data());
    const char *message = context.error + std::strlen(executable_name) + std::strlen(": ");
    if (status == TW_BAD_ARGUMENT) {
        throw UsageError(message);
    }
    if (status != TW_OK) {
        throw Error(message);
    }
}

} // namespace tilewright
