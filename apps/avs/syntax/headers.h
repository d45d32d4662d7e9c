#pragma once

#include "apps/avs/syntax/bits.h"

#include <array>

namespace tilewright::avs {

inline constexpr int max_side = 8192;

struct Sequence {
    int width = 0, height = 0;
    int columns = 0, rows = 0; ///< Of macroblocks.
    bool is_progressive = true, has_low_delay = false;
    /// The syntax of the standard's drafts, whose chroma format is 0. An I picture's header has no marker,
    /// the first slice needs no header, payloads are bare, and an inter block counts as one of mode DC.
    bool is_early = false;
    std::array<int, 2> rate{}, sample_aspect{};

    [[nodiscard]] bool has_size_of(const Sequence &other) const {
        return width == other.width && height == other.height && rows == other.rows;
    }
};

struct PictureHeader {
    char type = 'I', field_order = 'p';
    int distance = 0; ///< Its place in display order, modulo 256.
    int qp = 0;
    bool has_fixed_qp = false, has_one_reference = false, has_no_forward_reference = false;
    bool has_skip_runs = false, is_filtered = false;
    int alpha_offset = 0, beta_offset = 0;
};

/// Both throw Damage, or a Failure with TW_UNSUPPORTED.
Sequence read_sequence(Bits bits);
PictureHeader read_picture_header(Bits &bits, const Sequence &sequence, bool is_intra);

} // namespace tilewright::avs
