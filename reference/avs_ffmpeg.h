// FFmpeg's AVS decoder, for tests and benchmarks.
#pragma once

#include "runtime/abi.h"

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace tilewright::reference {

/// Y, Cb and Cr.
using AvsPlanes = std::span<const tw_view, 3>;

std::string ffmpeg_version();

/// Shows each picture of an elementary stream in display order. FFmpeg's vector code overflows on some, so it
/// `is_exact` only without that. Throws std::runtime_error for a picture that it refuses.
void decode_with_ffmpeg(std::span<const std::uint8_t> stream, bool is_exact,
                        const std::function<void(AvsPlanes)> &show);

} // namespace tilewright::reference
