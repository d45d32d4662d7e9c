#include "runtime/cuda/packed_text.h"

#include <algorithm>
#include <cstdio>

namespace tilewright::runtime::cuda {
namespace {

using Byte = unsigned char;

/// The runtime may use libc alone, and so not liblz4. The compiler made the block, so it is sound.
void decode_block(const Byte *in, const Byte *end, Byte *out) {
    const auto length = [&](std::size_t count) {
        for (bool more = count == 15; more; more = *in++ == 255) {
            count += *in;
        }
        return count;
    };
    while (in < end) {
        const Byte token = *in++;
        const std::size_t literals = length(token >> 4);
        out = std::copy_n(in, literals, out);
        in += literals;
        if (in < end) {
            const Byte *earlier = out - (in[0] | (in[1] << 8));
            in += 2;
            for (std::size_t count = length(token & 15) + 4; count > 0; --count) {
                *out++ = *earlier++;
            }
        }
    }
}

} // namespace

void PackedText::unpack(char *memory) const {
    const auto *block = reinterpret_cast<const Byte *>(this + 1);
    auto *relative = reinterpret_cast<Byte *>(memory + text_bytes);
    decode_block(block, block + block_bytes, relative);

    std::array<int, name_classes.size()> newest{};
    char *out = memory;
    for (const Byte *in = relative; in < relative + relative_bytes;) {
        const Byte byte = *in++;
        if (byte == restart) {
            newest = {};
            continue;
        }
        if (byte < new_name) {
            *out++ = static_cast<char>(byte);
            continue;
        }
        const unsigned kind = byte % 16;
        const int number = byte < recent_name ? ++newest[kind] : newest[kind] - *in++;
        out = std::ranges::copy(name_classes[kind], out).out;
        out += std::snprintf(out, memory + text_bytes - out, "%d", number);
    }
    *out = '\0';
}

} // namespace tilewright::runtime::cuda
