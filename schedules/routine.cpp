#include "schedules/routine.h"

#include "runtime/hooks.h"
#include "schedules/regions.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace ir;
using Slots = runtime::Buffer;

constexpr const char *scalars = "call.scalars";
constexpr const char *images = "call.images";

/// The index, in 64-bit words, of a field of an image.
int slot(const Stage &stage, std::size_t offset, int d = 0) {
    return static_cast<int>(((stage.image * sizeof(Slots)) + offset) / sizeof(std::int64_t)) + d;
}

} // namespace

std::vector<Argument> routine_arguments() {
    std::vector<Argument> arguments;
    for (const char *name : {call_argument, scalars, images}) {
        arguments.emplace_back(name, Argument::InputScalar, Handle(), 0, ArgumentEstimates{});
    }
    return arguments;
}

Stmt receive_call(const Graph &graph, const Stmt &body) {
    Bindings bindings;
    for (int i = 0; const Parameter &scalar : graph.scalars) {
        bindings.emplace_back(scalar.name(), cast(scalar.type(), load(Float(64), scalars, i++)));
    }
    for (const Stage &stage : graph.stages) {
        if (stage.kind == Stage::Kind::constant) {
            bindings.emplace_back(buffer_name(stage), data_of(stage.data));
        }
        if (stage.image < 0) {
            continue;
        }
        bindings.emplace_back(
            buffer_name(stage),
            reinterpret(Handle(), load(UInt(64), images, slot(stage, offsetof(Slots, data)))));
        for (int d = 0; d < runtime::max_dimensions; ++d) {
            const auto define = [&](const char *field, std::size_t offset, Type type) {
                bindings.emplace_back(fmt::format("{}.{}.{}", stage.name, field, d),
                                      cast(type, load(Int(64), images, slot(stage, offset, d))));
            };
            define("min", offsetof(Slots, min), Int(32));
            define("extent", offsetof(Slots, extent), Int(32));
            define("image", offsetof(Slots, image), Int(32));
            define("step", offsetof(Slots, stride), Int(64));
        }
    }
    bindings.insert(bindings.end(), graph.uniforms.begin(), graph.uniforms.end());
    return with_lets(bindings, body);
}

Stmt geometry(const Graph &graph) {
    std::vector<Stmt> steps{AssertStmt::make(graph.guard, runtime::other_variant)};
    for (const auto &[condition, refusal] : graph.requirements) {
        steps.push_back(AssertStmt::make(condition, refusal));
    }
    Bindings bindings;
    const Regions regions = regions_of_call(graph, bindings);
    std::vector<Stmt> results;
    const auto report = [&](const Stage &stage, std::size_t offset, int d, const Expr &value) {
        results.push_back(store(images, slot(stage, offset, d), cast<std::int64_t>(value)));
    };
    for (const Stage &stage : graph.stages) {
        for (int d = 0; d < std::ssize(stage.size) && stage.kind == Stage::Kind::output; ++d) {
            if (stage.size[d].defined()) {
                report(stage, offsetof(Slots, image), d, stage.size[d]);
            }
        }
        if (!stage.is_given()) {
            continue;
        }
        const Bounds given = given_box(stage);
        Bounds needed = regions.contains(stage.name) ? regions.at(stage.name).stored : given;
        if (stage.kind == Stage::Kind::constant) {
            const std::string message = fmt::format("the pipeline reads beyond the constant {}", stage.name);
            for (int d = 0; d < stage.dimensions; ++d) {
                results.push_back(AssertStmt::make(
                    needed[d].min >= given[d].min && needed[d].max <= given[d].max, reject(message, {})));
            }
            continue;
        }
        needed.bounds.resize(runtime::max_dimensions, Interval(0, 0));
        for (int d = 0; d < runtime::max_dimensions; ++d) {
            report(stage, offsetof(Slots, needed_min), d, needed[d].min);
            report(stage, offsetof(Slots, needed_max), d, needed[d].max);
        }
    }
    steps.push_back(with_lets(bindings, block(results)));
    return simplify(receive_call(graph, block(steps)));
}

} // namespace tilewright
