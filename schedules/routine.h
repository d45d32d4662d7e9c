// What the routines of every target share: how they receive a call, as runtime/program.h lays it out.
#pragma once

#include "schedules/regions.h"

namespace tilewright {

/// The arguments of a routine: the call, the scalars and the images.
std::vector<Halide::Argument> routine_arguments();

/// Defines, around `body`, the scalars, the uniforms, and the data and fields of each image and constant.
Halide::Internal::Stmt receive_call(const Graph &graph, const Halide::Internal::Stmt &body);

/// Gives the module the data that receive_call refers to.
void add_constants(Halide::Module &module, const Graph &graph);

/// A pointer to a runtime::Buffer for an irregular stage. `steps` are in samples. A batch is for devices
/// alone.
Expr buffer_argument(const Expr &address, const Bounds &box, const ir::Exprs &steps, const Expr &batch = 1,
                     const Expr &batch_step = 0);

/// Calls the irregular stage as `function`, with each buffer from `describe(stage, value, box)`.
Halide::Internal::Stmt
call_irregular(const Graph &graph, const Stage &stage, const Region &region, const std::string &function,
               const std::function<Expr(const std::string &, int, const Bounds &)> &describe);

/// The geometry routine, which runs on the host before any kernel.
Halide::Internal::Stmt geometry(const Graph &graph);

} // namespace tilewright
