#pragma once

namespace tilewright::stand_in {

/// What the stand-in for the driver has been asked so far. It exports `const Counts *stand_in_counts()`.
struct Counts {
    int launches, copies, waits, modules;
    int held; ///< Allocations from pools that have not been released.
};

} // namespace tilewright::stand_in
