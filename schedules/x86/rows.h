// The loops that compute some rows of one stage: vectors in the interior, and single points at the borders.
// They touch nothing outside the region, whatever its size.
#pragma once

#include "schedules/x86/knobs.h"
#include "schedules/x86/storage.h"

namespace tilewright::x86 {

/// Register tiles start at multiples of this, and are a multiple of it high.
int row_period(const Stage &stage);

/// Runs `definitions` over the pure dimensions of `box`. There may be several only if the stage is pure.
Stmt compute_rows(const Memory &memory, const Stage &stage, const std::vector<Definition> &definitions,
                  const Bounds &box, const StageKnobs &knobs);

/// Runs all of the stage's definitions, on `rows` of its region.
Stmt compute_stage(const Memory &memory, const Stage &stage, const Region &region, const Interval &rows,
                   const StageKnobs &knobs);

} // namespace tilewright::x86
