// Bounds as formulas that the host evaluates for each tile, as host/plan.h lays them out.
#pragma once

#include "cell_spu_backend/emit/uniforms.h"
#include "cell_spu_backend/host/plan.h"
#include "schedules/graph.h"

namespace tilewright::spu {

/// The formula of one stage.
class Formula {
public:
    explicit Formula(Uniforms &numbers) : numbers_(numbers) {}

    std::vector<tw_spu_step> steps;

    /// The box that the host gives it.
    static Bounds argument(int dimensions);

    /// The slot that will hold `e`. Throws UsageError for a function that the host does not have.
    int slot(const Expr &e);
    tw_spu_bounds bounds(int stage, const Bounds &box);

private:
    int compile(const Expr &e);
    int step(tw_spu_operator operation, const ir::Exprs &operands);

    Uniforms &numbers_;
    std::map<Expr, int, Halide::Internal::IRGraphDeepCompare> slots_;
};

} // namespace tilewright::spu
