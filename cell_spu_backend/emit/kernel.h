// A kernel computes a box of one stage, in the local store. Its command gives the box and the buffers.
#pragma once

#include "cell_spu_backend/emit/access.h"
#include "cell_spu_backend/emit/blocks.h"
#include "cell_spu_backend/emit/uniforms.h"

namespace tilewright::spu {

/// What the kernels of one program share.
struct Workshop {
    const Graph &graph;
    Uniforms uniforms;
    ConstantPool pool;
};

struct KernelRequest {
    const Stage &stage;
    /// All of a pure stage, which reduces in registers; or else one.
    Definitions definitions;
    bool is_scalar = false; ///< For a few columns.
    bool is_flat = false;   ///< For a few rows: it goes along each, and writes none beyond the last.
    int rows = 0;           ///< In a step, if it can take several. 0: as many as pay.
};

struct Kernel {
    Blocks code;
    int lanes = 1, rows = 1; ///< The points of one step.
    std::vector<ArrayName> arrays;
    int margin = 0, overrun = 0; ///< As in tw_spu_plan.
    int step_cycles = 0, column_cycles = 0;
};

/// It walks down columns of one vector, a few rows in each step.
Kernel build_kernel(const KernelRequest &request, Workshop &workshop);

} // namespace tilewright::spu
