// Loads and stores. Where a register tile's samples lie together, up to 16 bytes move in one access. The
// caller's images may not be aligned for that, and then the same words are put together sample by sample.
#pragma once

#include "schedules/gpu/knobs.h"
#include "schedules/gpu/memory.h"

namespace tilewright::gpu {

class Accesses {
public:
    using Use = std::function<Stmt(const ir::Exprs &)>;

    explicit Accesses(const Memory &memory) : memory_(memory) {}

    /// Hands `use` the values of `parts`, which may read stages.
    Stmt evaluate(const ir::Exprs &parts, const Use &use);

    /// Stores the stage's values at each of `places`. If there are several, they are the points of `tile`.
    Stmt write(const Stage &stage, const std::vector<ir::Exprs> &places, ir::Exprs values,
               const StageKnobs &tile);

    /// The tile indices in x for which every access so far stays within the caller's images.
    [[nodiscard]] const Interval &tile_columns() const { return tile_columns_; }

private:
    const Memory &memory_;
    Interval tile_columns_ = Interval::everything();
};

} // namespace tilewright::gpu
