#pragma once

#include "runtime/call.h"
#include "runtime/layout.h"

namespace tilewright::runtime {

/// Checks that each item's windows lie within their views, and that no two items write one sample. The list
/// is the last input, on the host. What geometry says that each of `buffers` needs counts from its origins.
tw_status check_items(Call &call, const Program &program, const Images &images, const Buffer *buffers);

} // namespace tilewright::runtime
