#include "compiler/generator.h"

#include "generators/error.h"
#include "generators/values.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace Halide;
using Internal::ArgInfoDirection;
using Internal::ArgInfoKind;

/// What `dim(2).set_bounds` has fixed, or 0.
int declared_channels(const Parameter &buffer) {
    if (buffer.dimensions() < 3) {
        return 1;
    }
    const Expr extent = buffer.extent_constraint(2);
    return extent.defined() ? static_cast<int>(fixed_or(extent, 0)) : 0;
}

Algorithm::Scalar scalar_of(const Parameter &parameter) {
    const Type type = parameter.type();
    if (type.is_handle() || (type.bits() > 32 && !type.is_float())) {
        throw UsageError(
            fmt::format("the input {} is a pointer or a 64-bit integer; use an integer of up to 32 bits, "
                        "a float or a double",
                        parameter.name()));
    }
    return {.value = parameter,
            .name = parameter.name(),
            .c_type = type.bits() < 32 ? Int(32) : type,
            .help = fmt::format("The generator's {} input.", name_of(type)),
            .choices = {}};
}

} // namespace

Algorithm algorithm_of(const std::string &name, const std::map<std::string, std::string> &parameters) {
    const auto made = Internal::GeneratorRegistry::create(name, GeneratorContext(get_host_target()));
    Internal::AbstractGenerator &generator = *made;
    for (const auto &[key, value] : parameters) {
        generator.set_generatorparam_value(key, value);
    }
    const auto arguments = generator.arginfos();
    generator.build_pipeline();
    Algorithm algorithm;
    for (const auto &argument : arguments) {
        if (argument.dir == ArgInfoDirection::Output) {
            for (int i = 0; const Func &func : generator.output_func(argument.name)) {
                const int channels = declared_channels(func.output_buffers()[0].parameter());
                algorithm.outputs.push_back(
                    {i++ == 0 ? argument.name : fmt::format("{}_{}", argument.name, i - 1),
                     {func, Expr(), Expr(), channels != 0 ? channels : Expr()}});
            }
            continue;
        }
        for (const Parameter &parameter : generator.input_parameter(argument.name)) {
            if (argument.kind == ArgInfoKind::Scalar) {
                algorithm.scalars.push_back(scalar_of(parameter));
            } else {
                algorithm.inputs.push_back({parameter, declared_channels(parameter)});
            }
        }
    }
    return algorithm;
}

} // namespace tilewright
