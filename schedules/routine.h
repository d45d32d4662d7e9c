// What the routines of every target share: how they receive a call, as runtime/program.h lays it out.
#pragma once

#include "schedules/graph.h"

namespace tilewright {

/// The arguments of a routine: the call, the scalars and the images.
std::vector<Halide::Argument> routine_arguments();

/// Defines, around `body`, the scalars, the uniforms, and the data and fields of each image and constant.
Halide::Internal::Stmt receive_call(const Graph &graph, const Halide::Internal::Stmt &body);

/// The geometry routine, which runs on the host before any kernel.
Halide::Internal::Stmt geometry(const Graph &graph);

} // namespace tilewright
