#pragma once

#include "apps/avs/syntax/bits.h"
#include "apps/avs/syntax/macroblock.h"

namespace tilewright::avs {

/// Reads a block of levels for each that the macroblock has coded, and gives the place after them.
Levels *read_levels(Bits &bits, const Macroblock &macroblock, Levels *levels);

} // namespace tilewright::avs
