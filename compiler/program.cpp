#include "compiler/program.h"

#include "compiler/formats.h"
#include "compiler/parallel.h"
#include "generators/error.h"
#include "generators/values.h"
#include "runtime/names.h"
#include "runtime/program.h"
#include "schedules/gpu/planning.h"
#include "schedules/routine.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace ir;

template <typename T>
void append_bytes(std::string &bytes, const T &value) {
    static_assert(std::has_unique_object_representations_v<T>);
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
}

runtime::Name to_name(const std::string &text) {
    runtime::Name name{};
    text.copy(name.data(), name.size() - 1);
    return name;
}

runtime::ImageSpec image_spec(const std::string &name, const std::vector<Type> &types, int dimensions,
                              const Stage &stage, const gpu::Sides &sides) {
    const auto type = sample_type(types[0]);
    if (!type || types.size() > 1 || dimensions > runtime::max_dimensions) {
        throw UsageError(
            fmt::format("{} has {} dimensions and {} values of {}; an input or output has up to {} "
                        "dimensions and one value of {}",
                        name, dimensions, types.size(), name_of(types[0]), runtime::max_dimensions,
                        fmt::join(std::span(type_names).subspan(1), ", ")));
    }
    const int channels = dimensions < runtime::max_dimensions ? 1 : stage.channels;
    return {.name = to_name(name),
            .type = *type,
            .channels = channels,
            .dimensions = dimensions,
            .planar = is_interleaved(channels) || stage.shared_channels.defined() ? 0 : 1,
            .on_device = static_cast<int>(sides.device.contains(stage.name)),
            .on_host = static_cast<int>(sides.host.contains(stage.name))};
}

int as_bits(const std::vector<tw_target> &targets) {
    int bits = 0;
    for (const tw_target target : targets) {
        bits |= 1 << target;
    }
    return bits;
}

/// The bytes of a runtime::Program.
std::string description(const Program &program, const std::vector<Planned> &variants) {
    const Algorithm &first = program.variants[0];
    if (first.inputs.size() + first.outputs.size() > runtime::max_images) {
        throw UsageError(
            fmt::format("a pipeline may have {} inputs and outputs together; split it into several",
                        runtime::max_images));
    }
    runtime::Program head{.name = to_name(program.name),
                          .inputs = static_cast<int>(first.inputs.size()),
                          .outputs = static_cast<int>(first.outputs.size()),
                          .variants = static_cast<int>(variants.size()),
                          .targets = as_bits(program.targets),
                          .work_window = {}};
    std::ranges::copy(first.work_window, head.work_window.begin());
    std::string bytes;
    append_bytes(bytes, head);
    for (const auto &[variant, targets, schedule, plan] : variants) {
        const Graph &graph = plan.graph;
        const gpu::Sides sides = targets[0] == TW_CUDA ? gpu::sides_of(graph) : gpu::Sides{};
        append_bytes(bytes, runtime::Variant{as_bits(targets)});
        for (const auto &[buffer, channels] : variant->inputs) {
            append_bytes(bytes, image_spec(buffer.name(), {buffer.type()}, buffer.dimensions(),
                                           graph[buffer.name()], sides));
        }
        for (const auto &output : variant->outputs) {
            const Func &func = output.image.func;
            append_bytes(bytes,
                         image_spec(output.name, func.types(), func.dimensions(), graph[output.name], sides));
        }
    }
    return bytes;
}

std::string routine_name(const Program &program, std::size_t variant, int routine) {
    return fmt::format("{}__{}_{}", program.name, variant,
                       routine == runtime::geometry_routine ? "geometry" : target_names[routine]);
}

Argument scalar_argument(const std::string &name, Type type) {
    return {name, Argument::InputScalar, type, 0, ArgumentEstimates{}};
}

Exprs variables_of(const std::vector<Argument> &arguments) {
    Exprs variables;
    for (const Argument &argument : arguments) {
        variables.push_back(Variable::make(argument.type, argument.name));
    }
    return variables;
}

Stmt forward_to(const std::string &function, const Exprs &arguments) {
    return propagate(Call::make(Int(32), function, arguments, Call::Extern));
}

/// A runtime::Dispatcher.
LoweredFunc dispatcher(const Program &program, const std::vector<Planned> &variants) {
    std::vector<Argument> arguments = routine_arguments();
    Stmt body;
    for (int variant = 0; variant < std::ssize(variants); ++variant) {
        std::vector<int> routines{runtime::geometry_routine};
        std::ranges::copy(variants[variant].targets, std::back_inserter(routines));
        for (const int routine : routines) {
            body = IfThenElse::make(
                int_variable("routine") == (variant * runtime::routines_per_variant) + routine,
                forward_to(routine_name(program, variant, routine), variables_of(arguments)), body);
        }
    }
    arguments.insert(arguments.begin() + 1, scalar_argument("routine", Int(32)));
    return {program.name + "__dispatch", arguments, body, LinkageType::Internal};
}

void add_invoke(Module &module, const Program &program, const std::vector<Planned> &variants,
                const std::string &description) {
    Buffer<std::uint8_t> bytes(static_cast<int>(description.size()), unique_name("description"));
    std::ranges::copy(description, bytes.data());
    module.append(bytes);
    const LoweredFunc dispatch = dispatcher(program, variants);
    module.append(dispatch);

    const std::vector arguments{scalar_argument("context", Handle()), scalar_argument("request", Int(32)),
                                scalar_argument("views", Handle()), scalar_argument("scalars", Handle())};
    Exprs passed = variables_of(arguments);
    passed.insert(passed.begin() + 2, {data_of(bytes), Variable::make(Handle(), "::" + dispatch.name)});
    module.append(LoweredFunc(program.name + invoke_suffix, arguments, forward_to("tw_rt2_invoke", passed),
                              LinkageType::External));
}

/// NAME(context, inputs..., scalars..., outputs...), and its twins for the other requests.
void add_public_functions(Module &module, const Program &program) {
    const Algorithm &first = program.variants[0];
    std::vector arguments{scalar_argument("context", Handle())};
    const auto add = [&](Type type) {
        arguments.push_back(scalar_argument(fmt::format("argument.{}", arguments.size()), type));
        return Variable::make(type, arguments.back().name);
    };
    Exprs views;
    Exprs scalars;
    std::generate_n(std::back_inserter(views), first.inputs.size(), [&] { return add(Handle()); });
    for (const Algorithm::Scalar &scalar : first.scalars) {
        scalars.push_back(cast<double>(add(scalar.c_type)));
    }
    std::generate_n(std::back_inserter(views), first.outputs.size(), [&] { return add(Handle()); });

    using enum runtime::Request;
    for (const auto &[suffix, request] : {std::pair{"", run}, {"_shape", shape}, {"_window", window}}) {
        const Exprs passed{variables_of(arguments)[0], static_cast<int>(request), array_of(views),
                           array_of(scalars)};
        module.append(LoweredFunc(program.name + suffix, arguments,
                                  forward_to(program.name + invoke_suffix, passed), LinkageType::External));
    }
}

} // namespace

std::vector<std::string> compile_objects(const Program &program, std::vector<spu::Program> *spu_programs) {
    check_schedule(program.schedule, program.variants, program.targets);
    const std::vector<Planned> variants =
        plan_variants(program.variants, program.targets, program.schedule, program.own_schedules);
    const std::string described = description(program, variants);
    std::vector<std::vector<spu::Program>> embedded(variants.size());
    const auto add_kernel = [&](Module &module, std::size_t variant, tw_target target) {
        add_routine(module, routine_name(program, variant, target), variants[variant].plan, target,
                    *variants[variant].schedule, embedded[variant]);
    };

    const bool alone = program.targets.size() == 1;
    std::vector<std::function<Module()>> jobs;
    // Each module has a fixed cost in time and bytes, so it takes several variants if there are many.
    const std::size_t together = std::clamp<std::size_t>(program.variants.size() / 4, 1, 8);
    for (const tw_target target : alone ? std::vector<tw_target>{} : program.targets) {
        std::vector<std::size_t> own;
        for (std::size_t variant = 0; variant < variants.size(); ++variant) {
            if (std::ranges::count(variants[variant].targets, target) != 0) {
                own.push_back(variant);
            }
        }
        for (std::size_t first = 0; first < own.size(); first += together) {
            jobs.emplace_back([&, own, first, target] {
                Module module = host_module(routine_name(program, own[first], target), target);
                for (const std::size_t variant :
                     std::span(own).subspan(first, std::min(together, own.size() - first))) {
                    add_kernel(module, variant, target);
                }
                return module;
            });
        }
    }
    jobs.emplace_back([&] {
        Module module = host_module(program.name, alone ? program.targets[0] : TW_BASELINE);
        for (std::size_t variant = 0; variant < variants.size(); ++variant) {
            if (alone) {
                add_kernel(module, variant, program.targets[0]);
            }
            module.append(LoweredFunc(routine_name(program, variant, runtime::geometry_routine),
                                      routine_arguments(), geometry(variants[variant].plan.graph),
                                      LinkageType::Internal));
        }
        add_invoke(module, program, variants, described);
        add_public_functions(module, program);
        return module;
    });
    std::vector<std::string> objects(jobs.size());
    in_parallel(jobs.size(), [&](std::size_t i) {
        const Buffer<std::uint8_t> object = jobs[i]().compile_to_buffer();
        objects[i].assign(object.begin(), object.end());
    });
    for (std::size_t i = 0; i < embedded.size() && spu_programs != nullptr; ++i) {
        std::ranges::move(embedded[i], std::back_inserter(*spu_programs));
    }
    return objects;
}

} // namespace tilewright
