#include "schedules/gpu/routine.h"

#include "schedules/gpu/items.h"
#include "schedules/gpu/pack_text.h"
#include "schedules/gpu/planning.h"
#include "schedules/gpu/ptx.h"
#include "schedules/gpu/updates.h"
#include "schedules/routine.h"
#include "schedules/x86/kernel.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

/// For each stage, the address of its copy on the device if it is a table.
constexpr const char *tables = "device.tables";

/// The x86 scheduler makes the tables, from the host's copy of any input that they need.
Stmt make_tables(const Plan &plan, const Sides &sides) {
    Plan host{.graph = plan.graph, .groups = {}, .inlined = {}};
    const auto images =
        std::ranges::count_if(plan.graph.stages, [](const Stage &stage) { return stage.image >= 0; });
    for (const Stage &stage : plan.graph.stages) {
        if (sides.host.contains(stage.name) && !stage.is_given()) {
            host.groups.push_back({.heads = {stage.name}, .stages = {stage.name}, .last_reader_of = {}});
        }
    }
    const x86::Knobs knobs = x86::complete({}, host, TW_BASELINE);
    // The host's copies of the images come after the device's.
    for (Stage &stage : host.graph.stages) {
        stage.image += stage.image >= 0 ? static_cast<int>(images) : 0;
    }
    if (std::vector<Parameter> &inputs = host.graph.inputs; !inputs.empty()) {
        inputs.insert(inputs.begin(), images, Parameter());
    }
    return x86::loop_nest(host, knobs, [&](const x86::Memory &memory, const Regions &regions) {
        std::vector<Stmt> uploads;
        for (int i = 0; const Stage &stage : plan.graph.stages) {
            if (is_table(stage) && sides.device.contains(stage.name)) {
                const Expr table = memory.describe(stage.name, 0, regions.at(stage.name).stored);
                const Expr copy =
                    call_runtime(Handle(), "tw_rt2_cuda_table", {table, stage.types[0].bytes()});
                uploads.push_back(store(tables, i, reinterpret<std::uint64_t>(copy)));
            }
            ++i;
        }
        return block(uploads);
    });
}

/// Lays out the images, constants and tables that the kernels read.
Stmt receive_sources(const Graph &graph, const Sides &sides, const Regions &regions, Memory &memory,
                     Bindings &host) {
    std::vector<Stmt> checks;
    for (int i = 0; i < std::ssize(graph.stages); ++i) {
        const Stage &stage = graph.stages[i];
        Exprs steps;
        if (!sides.device.contains(stage.name)) {
            continue;
        }
        if (stage.image >= 0) {
            memory.receive(stage.name, host);
        } else if (stage.kind == Stage::Kind::constant) {
            for (int d = 0; d < stage.dimensions; ++d) {
                steps.emplace_back(d < stage.data.dimensions() ? stage.data.dim(d).stride() : 0);
            }
            const std::string_view bytes(static_cast<const char *>(stage.data.data()),
                                         stage.data.size_in_bytes());
            const Exprs arguments{Expr(std::uint64_t{std::hash<std::string_view>()(bytes)}),
                                  Variable::make(Handle(), buffer_name(stage)),
                                  make_const(Int(64), std::ssize(bytes))};
            checks.push_back(memory.adopt(
                stage.name, call_runtime(Handle(), "tw_rt2_cuda_constant", arguments), steps, host));
        } else if (is_table(stage)) {
            const Bounds &box = regions.at(stage.name).stored;
            for (int d = 0; d < stage.dimensions; ++d) {
                steps.push_back(d == 0 ? make_one(Int(64)) : steps.back() * extent(box[d - 1]));
            }
            checks.push_back(
                memory.adopt(stage.name, reinterpret(Handle(), load(UInt(64), tables, i)), steps, host));
        }
    }
    return block(checks);
}

Stmt launch_groups(const Plan &plan, const Knobs &knobs, const Sides &sides, Kernels &kernels) {
    const Graph &graph = plan.graph;
    Bindings host;
    const Regions regions = regions_of_call(graph, host);
    const Estimates estimates(graph);
    Memory memory(graph, regions);
    const Scheduling scheduling{plan, regions, knobs, memory, kernels};
    const auto is_computed_here = [&](const std::string &name) {
        return sides.device.contains(name) && !is_table(graph[name]);
    };

    // Each step holds all that follow it, so that its memory stays in scope.
    const Stmt sources = receive_sources(graph, sides, regions, memory, host);
    if (!graph.work_window.empty()) {
        return receive_call(graph, with_lets(host, block({sources, compute_items(scheduling)})));
    }
    std::vector<std::pair<Bindings, Stmt>> steps{{host, sources}};
    for (const Group &group : plan.groups) {
        const Stage &head = graph[group.heads[0]];
        host.clear();
        std::vector<Stmt> code;
        if (is_computed_here(head.name)) {
            code.push_back(head.image < 0 ? memory.allocate(head.name, regions.at(head.name).stored, host)
                                          : block({}));
            if (head.kind == Stage::Kind::irregular) {
                code.push_back(call_irregular(graph, head, regions.at(head.name), device_function(head),
                                              std::bind_front(&Memory::describe, &memory)));
            } else {
                code.push_back(runs_by_updates(plan, group, estimates, regions)
                                   ? compute_updates(scheduling, head)
                                   : compute_group(scheduling, group));
            }
        }
        for (const std::string &source : group.last_reader_of) {
            code.push_back(is_computed_here(source) ? memory.release(source) : block({}));
        }
        steps.emplace_back(host, block(code));
    }
    Stmt body = block({});
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        body = with_lets(step->first, block({step->second, body}));
    }
    return receive_call(graph, body);
}

} // namespace

void add_routine(Module &module, const std::string &name, const Plan &plan, const Knobs &knobs) {
    const Sides sides = sides_of(plan.graph);
    Kernels kernels;
    Stmt body = launch_groups(plan, knobs, sides, kernels);

    const std::string packed = pack_text(compile_to_ptx(kernels.all()));
    Buffer<std::uint64_t> words(static_cast<int>(packed.size() / sizeof(std::uint64_t)) + 1,
                                unique_name("ptx"));
    words.fill(0);
    std::ranges::copy(packed, reinterpret_cast<char *>(words.data()));
    module.append(words);
    body = simplify(LetStmt::make(Kernels::module, data_of(words), body));
    if (!sides.host.empty()) {
        body = on_stack(tables, UInt(64), static_cast<int>(plan.graph.stages.size()),
                        block({x86::lower_loops(module, name, make_tables(plan, sides)), body}));
    }
    add_constants(module, plan.graph);

    const std::string launches = name + "_launches";
    module.append(LoweredFunc(launches, routine_arguments(), body, LinkageType::Internal));
    Exprs arguments{Variable::make(Handle(), "::" + launches)};
    for (const Argument &argument : routine_arguments()) {
        if (argument.name != call_argument) {
            arguments.push_back(Variable::make(Handle(), argument.name));
        }
    }
    module.append(LoweredFunc(name, routine_arguments(),
                              propagate(call_runtime(Int(32), "tw_rt2_cuda_run", arguments)),
                              LinkageType::External));
}

} // namespace tilewright::gpu
