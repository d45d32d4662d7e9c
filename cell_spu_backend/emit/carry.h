#pragma once

#include "cell_spu_backend/emit/flow.h"

namespace tilewright::spu {

/// Finishes a loop that does `rows` rows in each iteration. What the iteration before has computed already
/// stays in registers, so a stencil loads and filters each row once. Nodes of the kind `row` become counters.
void carry_rows(Flow &flow, int loop, int rows);

} // namespace tilewright::spu
