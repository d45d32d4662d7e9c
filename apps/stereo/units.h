// What the stereo generators and their host agree on.
//
// Each image of the pair is matched against the other in turn. An *offset* leads from a pixel of the *own*
// image to its match in the *other*, so it is -d for the left image and d for the right. All maps lie on a
// *canvas*: a tile with a frame of missing samples around it, so that no stage needs a border.
#pragma once

#include <cstdint>

namespace tilewright::stereo {

/// Of an i16 sample or offset.
inline constexpr std::int16_t missing = INT16_MIN;
/// Samples are scaled until neighbours in a row differ by this on average.
inline constexpr int usual_contrast = 56;
/// An i16 offset counts this many steps to a pixel.
inline constexpr int steps = 8;
/// A match is an i32: its score above its offset. This is the score of a correlation of 1.
inline constexpr int full_score = 4096;
/// The score of a match that only repeats the coarser level's.
inline constexpr int untried = INT16_MAX;

inline constexpr int frame_columns = 96;
inline constexpr int frame_rows = 32;
/// How far into the frame the filled offsets are read, and the checked ones beyond that.
inline constexpr int refine_reach = 10;
inline constexpr int median_reach = 6;
inline constexpr int occlusion_reach = 63;

/// An item of the search tries a run of whole offsets on one block.
inline constexpr int block_columns = 48;
inline constexpr int block_rows = 24;
inline constexpr int run_length = 8;

/// A vertical shift counts this many steps to a row.
inline constexpr int shift_steps = 128;

/// The good offsets of a square cell are summed up, with u and v from the cell's corner.
inline constexpr int cell_side = 8;
namespace cell {
enum Channel : std::uint8_t { count, least, most, u, v, uu, uv, vv, o, uo, vo, channels };
} // namespace cell

} // namespace tilewright::stereo
