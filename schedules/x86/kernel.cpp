#include "schedules/x86/kernel.h"

#include "schedules/routine.h"
#include "schedules/x86/clocks.h"
#include "schedules/x86/gathers.h"
#include "schedules/x86/group.h"
#include "schedules/x86/idioms.h"
#include "schedules/x86/items.h"

namespace tilewright::x86 {
namespace {

using namespace ir;

/// With no instruction for it, Halide rounds through an integer, which NaN and large numbers do not fit. They
/// have no fraction to lose.
class RoundOnlyFractions : public IRMutator {
    using IRMutator::visit;
    Expr visit(const Call *call) override {
        if (!call->is_intrinsic(Call::round)) {
            return IRMutator::visit(call);
        }
        const std::string name = unique_name("rounded");
        const Expr value = Variable::make(call->type, name);
        const Expr whole_from = make_const(call->type, call->type.bits() == 64 ? 0x1p52 : 0x1p23);
        return Let::make(name, mutate(call->args[0]),
                         select(strictify_float(abs(value) < whole_from), round(value), value));
    }
};

/// Halide's find_intrinsics takes parts out of a let's value, even from under a let within that value.
class UnnestLets : public IRMutator {
    using IRMutator::visit;
    Stmt visit(const LetStmt *outer) override {
        const auto *inner = outer->value.as<Let>();
        if (inner == nullptr || outer->value.type().is_scalar()) {
            return IRMutator::visit(outer);
        }
        const std::string name = unique_name("unnested");
        const Expr value = substitute(inner->name, Variable::make(inner->value.type(), name), inner->body);
        return mutate(LetStmt::make(name, inner->value, LetStmt::make(outer->name, value, outer->body)));
    }
};

/// The passes of Halide's own lowering that apply once storage is flat, in its order. Lifting
/// invariants is left to LLVM: Halide would give each tap a pointer of its own.
Stmt vectorise(Stmt s, const Target &target) {
    s = simplify(uniquify_variable_names(s));
    s = simplify(vectorize_loops(s, {}));
    s = simplify(rewrite_interleavings(s));
    s = stage_strided_loads(s);
    s = common_subexpression_elimination(s);
    s = simplify(flatten_nested_ramps(s));
    s = use_idioms(target.has_feature(Target::SSE41) ? s : RoundOnlyFractions().mutate(s), target);
    return share_gather_indices(find_intrinsics(UnnestLets().mutate(s)));
}

/// Sends Halide's parallel loops to our pool.
class UseOurPool : public IRMutator {
    using IRMutator::visit;
    Expr visit(const Call *call) override {
        return call->name == "halide_do_par_for" ? call_runtime(call->type, "tw_rt2_parallel_for", call->args)
                                                 : IRMutator::visit(call);
    }
};

} // namespace

Module make_module(const std::string &name, tw_target instruction_set) {
    Target target(Target::Linux, Target::X86, 64,
                  {Target::NoRuntime, Target::LargeBuffers, Target::StrictFloat});
    if (instruction_set >= TW_AVX2) {
        target.set_features({Target::SSE41, Target::AVX, Target::AVX2, Target::FMA, Target::F16C});
    }
    if (instruction_set == TW_AVX512) {
        target.set_features({Target::AVX512, Target::AVX512_Skylake, Target::AVX512_Cannonlake});
    }
    Module module(name, target);
    module.set_any_strict_float(true);
    return module;
}

Stmt loop_nest(const Plan &plan, const Knobs &knobs, const Sequel &then) {
    Bindings bindings;
    const Regions regions = regions_of_call(plan.graph, bindings);
    Memory memory(plan, regions);

    // Each group's code holds all that follows it, so that its head's memory stays in scope.
    const std::function<Stmt(std::size_t)> from_group = [&](std::size_t index) {
        if (index == plan.groups.size()) {
            return then ? then(memory, regions) : block({});
        }
        const Group &group = plan.groups[index];
        const Stage &head = plan.graph[group.heads[0]];
        const Region &region = regions.at(head.name);
        std::function<Stmt(const Stmt &)> allocation = std::identity();
        if (head.kind != Stage::Kind::output) {
            allocation = memory.allocate(head.name, region.stored);
        }
        std::vector<Stmt> code{head.kind == Stage::Kind::irregular
                                   ? call_irregular(plan.graph, head, region, head.function,
                                                    std::bind_front(&Memory::describe, &memory))
                                   : compute_group(plan, group, regions, knobs, memory)};
        code[0] = knobs.has_clocks ? as_group(group, code[0]) : code[0];
        for (const std::string &source : group.last_reader_of) {
            code.push_back(memory.release(source));
        }
        code.push_back(from_group(index + 1));
        return allocation(block(code));
    };
    const Stmt all =
        plan.graph.work_window.empty() ? from_group(0) : compute_items(plan, regions, knobs, memory);
    const Stmt loops = receive_call(plan.graph, with_lets(bindings, all));
    return knobs.has_clocks ? with_clocks(plan, loops) : loops;
}

Stmt lower_loops(Module &module, const std::string &name, const Stmt &loops) {
    std::vector<LoweredFunc> tasks;
    const Stmt body = lower_parallel_tasks(vectorise(loops, module.target()), tasks, name, module.target());
    for (const LoweredFunc &task : tasks) {
        module.append(task);
    }
    return UseOurPool().mutate(body);
}

void add_kernel(Module &module, const std::string &name, const Plan &plan, const Knobs &knobs) {
    add_constants(module, plan.graph);
    module.append(LoweredFunc(name, routine_arguments(), lower_loops(module, name, loop_nest(plan, knobs)),
                              LinkageType::External));
}

} // namespace tilewright::x86
