#include "schedules/routine.h"

#include "runtime/hooks.h"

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
        bindings.emplace_back(stage.name + ".batch",
                              load(Int(64), images, slot(stage, offsetof(Slots, batch))));
        bindings.emplace_back(stage.name + ".batch_step",
                              load(Int(64), images, slot(stage, offsetof(Slots, batch_stride))));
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

void add_constants(Module &module, const Graph &graph) {
    for (const Stage &stage : graph.stages) {
        if (stage.kind == Stage::Kind::constant) {
            module.append(stage.data);
        }
    }
}

Expr buffer_argument(const Expr &address, const Bounds &box, const Exprs &steps, const Expr &batch,
                     const Expr &batch_step) {
    Exprs words(sizeof(Slots) / sizeof(std::int64_t), make_zero(Int(64)));
    const auto set = [&](std::size_t offset, std::size_t d, const Expr &value) {
        words[(offset / sizeof(std::int64_t)) + d] = cast<std::int64_t>(value);
    };
    set(offsetof(Slots, data), 0, address);
    set(offsetof(Slots, extent), 2, 1);
    for (std::size_t d = 0; d < box.size(); ++d) {
        set(offsetof(Slots, extent), d, extent(box[d]));
        set(offsetof(Slots, stride), d, steps[d]);
    }
    set(offsetof(Slots, batch), 0, batch);
    set(offsetof(Slots, batch_stride), 0, batch_step);
    return array_of(words);
}

Stmt call_irregular(const Graph &graph, const Stage &stage, const Region &region, const std::string &function,
                    const std::function<Expr(const std::string &, int, const Bounds &)> &describe) {
    Boxes needs;
    add_needs(graph, stage, region, needs);
    Exprs arguments;
    for (const std::string &source : stage.sources) {
        for (int value = 0; value < std::ssize(graph[source].types); ++value) {
            arguments.push_back(describe(source, value, needs.at(source)));
        }
    }
    arguments.insert(arguments.end(), stage.scalars.begin(), stage.scalars.end());
    arguments.push_back(describe(stage.name, 0, region.stored));
    return ProducerConsumer::make_produce(stage.name, propagate(call_runtime(Int(32), function, arguments)));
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
        // The windows of a work list count from each item's origins.
        const bool moves = stage.image >= 0 && !graph.work_window.empty();
        if (!stage.is_given() && !moves) {
            continue;
        }
        const Bounds given = given_box(stage);
        Bounds needed = moves ? Bounds({{0, -1}}) : given;
        needed = regions.contains(stage.name) ? regions.at(stage.name).stored : needed;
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
