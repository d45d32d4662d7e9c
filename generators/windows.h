// Sums and extremes over windows, in time that grows at most with the square root of their side.
#pragma once

#include "generators/image.h"

namespace tilewright {

/// `count` samples along a row or a column, from `first` places after the point itself.
struct Run {
    Expr first, count;
    bool is_medium = false; ///< Whether `count` is known to be from 4 to 16, which helps extremes.

    /// As OpenCV anchors a kernel of this size.
    static Run centred(const Expr &size) { return {-(size / 2), size}; }
};

enum class Fold : std::uint8_t { sum, least, greatest };

/// What `fold` gives for no samples, and for two.
Expr neutral(Fold fold, Type type);
Expr combine(Fold fold, const Expr &a, const Expr &b);

/// Each value of `source` folded over a run along x, or along y, as `type`. Long runs are folded in parts of
/// up to part_length(count) samples, for which a narrower `part_type` may do.
Func fold_columns(const Func &source, const Run &run, Fold fold, Type part_type, Type type,
                  const std::string &name);
Func fold_rows(const Func &source, const Run &run, Fold fold, Type type, const std::string &name);

/// `count` chunks of `rows` rows each, from row `first`.
struct RowChunks {
    int rows;
    Expr first, count;
};

/// A window's rows, mostly four at a time. With a chunk unrolled, the points of a register tile share its
/// loads.
std::vector<RowChunks> row_chunks(const Expr &height);

Expr part_length(const Expr &count);

} // namespace tilewright
