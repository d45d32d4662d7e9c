#include "compiler/passes.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace ir;

std::vector<Algorithm> cut(Algorithm whole) {
    std::vector<Function> outputs;
    for (const Algorithm::Output &output : whole.outputs) {
        outputs.push_back(output.image.func.function());
    }
    std::map<std::string, Function> functions = build_environment(outputs);
    std::vector<Function> cuts;
    for (const auto &[name, function] : functions) {
        if (function.extern_function_name() == "tw_rt2_hysteresis") {
            cuts.push_back(function);
        }
    }
    // Halide numbers namesakes as they are made, so this order is the same in every variant.
    std::ranges::stable_sort(cuts, {}, [](const Function &function) { return function.name().size(); });

    // Names in pipeline text have no capitals.
    for (std::size_t i = 0; i < cuts.size(); ++i) {
        const Halide::ImageParam edges(UInt(8), 2, fmt::format("Edges{}", i));
        whole.inputs.push_back({edges.parameter(), 1});
        Func found("found_edges");
        found(vars::x, vars::y) = edges(vars::x, vars::y);
        for (auto &[name, function] : functions) {
            function.substitute_calls(cuts[i], found.function());
        }
    }
    std::vector<Algorithm> passes(cuts.size() + 1, whole);
    for (std::size_t i = 0; i < cuts.size(); ++i) {
        const Func planes(Function(cuts[i].extern_arguments()[0].func));
        const std::vector<Bound> &bytes = cuts[i].schedule().bounds();
        const Image shape{Func(), bytes[0].extent / 8, bytes[1].extent, 1};
        passes[i].outputs.clear();
        for (int plane = 0; const char *name : {"Strong", "Weak"}) {
            const Expr word = planes(vars::x, vars::y)[plane++];
            passes[i].outputs.push_back({name, shape.with("plane", Halide::reinterpret<double>(word))});
        }
    }
    return passes;
}

} // namespace

std::vector<std::vector<Algorithm>> passes_of(const std::vector<Algorithm> &variants) {
    std::vector<std::vector<Algorithm>> passes;
    // Halide's walks recurse as deep as the longest chain of Funcs.
    run_with_large_stack([&] {
        for (const Algorithm &variant : variants) {
            const std::vector<Algorithm> own = cut(variant);
            passes.resize(own.size());
            for (std::size_t i = 0; i < own.size(); ++i) {
                passes[i].push_back(own[i]);
            }
        }
    });
    return passes;
}

Schedule schedule_of_pass(Schedule schedule, const std::vector<Algorithm> &pass) {
    std::set<std::string> stages;
    for (const Algorithm &variant : pass) {
        for (const Stage &stage : read_graph(variant).stages) {
            stages.insert(stage.name);
        }
    }
    const auto is_absent = [&](const auto &entry) {
        return !stages.contains(entry.first.substr(0, entry.first.find(':')));
    };
    const auto thin = [&](auto &...maps) { (std::erase_if(maps, is_absent), ...); };
    thin(schedule.placements, schedule.x86.stages, schedule.x86.groups, schedule.gpu.stages,
         schedule.gpu.groups, schedule.spu.stages, schedule.spu.groups);
    schedule.spu.skeleton = {};
    return schedule;
}

} // namespace tilewright
