// One fused group as an SPU program, and the plan with which the host drives it.
#pragma once

#include "cell_spu_backend/emit/access.h"
#include "cell_spu_backend/host/plan.h"
#include "cell_spu_backend/isa/program.h"
#include "cell_spu_backend/planning.h"
#include "cell_spu_backend/staffing.h"

namespace tilewright::spu {

struct CompiledGroup {
    struct KernelNote {
        std::string stage;
        int lanes, rows, step_cycles;
    };

    Program program;
    std::vector<std::uint8_t> elf;
    std::vector<std::int32_t> plan; ///< A tw_spu_plan and its tables.
    Staffing staffing;
    std::vector<KernelNote> notes; ///< Of each stage's first kernel.

    // What the host gives with the plan, in this order.
    std::vector<ArrayName> arrays;
    ir::Exprs numbers, uniforms;
};

/// Throws UsageError if the group has what an SPU cannot compute, or code that no local store holds.
CompiledGroup compile_group(const Plan &plan, const Group &group, const Knobs &knobs);

} // namespace tilewright::spu
