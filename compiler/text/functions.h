// The signs and functions of pixel arithmetic.
#pragma once

#include "compiler/text/value.h"

namespace tilewright::text {

/// Those that are words, such as "abs" and "u8".
std::vector<std::string> function_names();

/// Applies a function or a sign, such as "+". Throws UsageError if the operands do not suit it.
Value apply_function(const std::string &name, std::vector<Value> operands);

} // namespace tilewright::text
