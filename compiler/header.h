// The C header of a library.
#pragma once

#include "schedules/algorithm.h"

namespace tilewright {

/// Throws UsageError unless `name` can be that of a C function which clashes with nothing.
void check_library_name(const std::string &name);

std::string c_header(const std::string &name, const Algorithm &algorithm, const std::string &source);

} // namespace tilewright
