// The words that users write for the enumerations of abi.h.
#pragma once

#include "abi.h"

#include <array>

namespace tilewright {

/// Each is indexed by its enumeration.
inline constexpr std::array type_names{"unknown", "u8", "i8", "u16", "i16", "u32", "i32", "f32", "f64"};
inline constexpr std::array target_names{"cpu", "baseline", "avx2", "avx512", "cuda", "spu"};
inline constexpr std::array border_names{"reflect101", "replicate", "reflect", "wrap", "constant"};
inline constexpr std::array element_names{"rect", "cross", "ellipse"};
inline constexpr std::array method_names{"sqdiff",       "sqdiff_normed", "ccorr",
                                         "ccorr_normed", "ccoeff",        "ccoeff_normed"};

constexpr const char *type_name(tw_type type) {
    return type_names[type >= TW_U8 && type <= TW_F64 ? type : 0];
}

} // namespace tilewright
