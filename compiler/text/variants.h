#pragma once

#include "compiler/text/elaborate.h"

namespace tilewright::text {

/// The script for each way through its forks, the most general last.
std::vector<Algorithm> variants_for(const Script &script, const Ports &ports);

/// The same, after variants for 1, 3 and 4 channels where the count is open and they would be quicker.
std::vector<Algorithm> library_variants_for(const Script &script, const Ports &ports);

} // namespace tilewright::text
