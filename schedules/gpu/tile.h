// A register tile as Exprs: its points, what they share, and what they cost.
#pragma once

#include "schedules/gpu/knobs.h"

namespace tilewright::gpu {

/// The coordinates of one point, by axis name.
using Point = std::map<std::string, Expr>;

/// A tile's first column is this variable times its width, and likewise its first row.
Expr tile_index(int d);
/// Its coordinate in a further dimension, unless that is a few channels, which it holds together.
Expr plane(int d);

/// Row by row, then column by column, then channel by channel, as in memory. `channels` is 0 for none.
std::vector<Point> tile_points(const Stage &stage, const StageKnobs &tile, int channels);

/// The points of a stage that meet no border.
struct Interior {
    Bounds box;              ///< x and y. Any end may be unbounded.
    Definitions definitions; ///< As they read there.
    /// For a sum over rows: each point from the one above it, which spares a tile all loops but the first
    /// row's.
    std::optional<Definition> running;
};
Interior interior_of(const Stage &stage);

/// With no hints, with coordinates folded, and with equal parts shared.
Expr plain(const Expr &e);

struct Cost {
    double instructions = 0;
    double registers = 0; ///< The most values alive at once, if computed in order.
};
Cost cost_of(const ir::Exprs &values);

/// The order in which to compute `values`, which are those of a tile's points, to need the fewest registers.
std::vector<std::size_t> thrifty_order(const ir::Exprs &values, const StageKnobs &tile);

/// Of the dearest definition, for one step of its reduction.
Cost tile_cost(const Stage &stage, const Definitions &definitions, const StageKnobs &tile, int channels);

} // namespace tilewright::gpu
