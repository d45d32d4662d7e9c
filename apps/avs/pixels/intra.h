// Intra prediction. Each block needs the one before it, so this stays on the host.
#pragma once

#include "apps/avs/pixels/atlas.h"

namespace tilewright::avs {

struct IntraMacroblock {
    int column, row; ///< In the atlas.
    std::array<LumaMode, 4> modes;
    ChromaMode chroma_mode;
    std::uint8_t coded;
    bool has_left, has_above, has_above_right;
};

/// Predicts each in turn from the samples around it, and adds its residual. Both views are on the host.
void reconstruct_intra(std::span<const IntraMacroblock> macroblocks, const Atlas &atlas,
                       const tw_view &residual, const tw_view &samples);

} // namespace tilewright::avs
