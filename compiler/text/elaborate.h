#pragma once

#include "compiler/formats.h"
#include "compiler/text/syntax.h"
#include "schedules/algorithm.h"

namespace tilewright::text {

/// Checks the script against the formats of its inputs, and defines its Funcs.
Algorithm elaborate(const Script &script, const Ports &ports);

} // namespace tilewright::text
