// The C header of a library.
#pragma once

#include "schedules/algorithm.h"

namespace tilewright {

/// Throws UsageError unless `name` can be that of a C function which clashes with nothing.
void check_library_name(const std::string &name);

/// The three functions, with their comments.
std::string c_declarations(const std::string &name, const std::vector<Algorithm> &variants,
                           const std::string &summary);

std::string c_header(const std::string &name, const std::vector<Algorithm> &variants,
                     const std::string &source, bool with_spu);

} // namespace tilewright
