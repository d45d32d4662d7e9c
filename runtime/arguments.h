// Checks of what a caller passed. Each sets the call's error and returns its status.
#pragma once

#include "runtime/call.h"

namespace tilewright::runtime {

/// The targets, as bits, whose variants may serve a call. A query takes any if the library lacks its own.
int targets_wanted(const tw_context &context, const Program &program);

/// Sets `call.target` to the instruction set or device that will run.
tw_status choose_target(Call &call, const Program &program);

bool takes_formats(const Program &program, int variant, tw_view *const *views);

/// For inputs whose formats no variant takes.
tw_status refuse_formats(Call &call, const Program &program, tw_view *const *views);

/// Checks the view's rectangle, and sets the coordinates of `buffer` from it.
tw_status read_rectangle(Call &call, const ImageSpec &spec, const tw_view &view, Buffer &buffer);

/// Checks an output view against the image that the pipeline gives.
tw_status check_output(Call &call, const ImageSpec &spec, const tw_view &view, const Buffer &buffer);

/// Checks that an input covers the window that the outputs need.
tw_status check_window(Call &call, const ImageSpec &spec, const Buffer &buffer);

} // namespace tilewright::runtime
