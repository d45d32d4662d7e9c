// The points of a window whose size is known while compiling.
#pragma once

#include "schedules/x86/storage.h"

namespace tilewright::x86 {

using Coordinates = std::vector<int>;
using Lanes = std::span<const Coordinates>;

/// The points of a box of fixed size, in the order of dense memory; none if it is not fixed or has more than
/// `most`.
std::vector<Coordinates> points_of(const Bounds &box, int most);

/// `count` lanes as full vectors and then falling powers of two: the first lane and the length of each.
std::vector<std::pair<int, int>> pieces_of(int count, int full);

/// Of the point `steps` away from `start`. What the item adds is one term, which all of its points share.
Expr index_of(const Storage &storage, const ir::Exprs &start, const Coordinates &steps);

/// The largest power of two that cuts the points into runs along x.
int run_length(const std::vector<Coordinates> &points);

/// The largest power of two that is at most `n`.
int floor_power(int n);

} // namespace tilewright::x86
