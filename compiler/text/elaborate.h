#pragma once

#include "compiler/formats.h"
#include "compiler/text/syntax.h"
#include "generators/forks.h"
#include "schedules/algorithm.h"

namespace tilewright::text {

/// Checks the script against the formats of its inputs, and defines its Funcs for one way through its forks.
Algorithm elaborate(const Script &script, const Ports &ports, Forks &forks);

} // namespace tilewright::text
