// OpenCV's structuring elements, as lists of taps.
#pragma once

namespace tilewright::runtime {

/// Rows of a shape that are at least this long are covered by runs of this many samples.
inline constexpr int element_run = 4;

/// Counts the runs of `length`, which is element_run or 1, in the shape repeated `iterations` times. If
/// `offsets` is not null, it gets x and y of each one's start. The two lists together cover the shape.
int element_taps(int size, int shape, int iterations, int length, int *offsets);

} // namespace tilewright::runtime
