#include "schedules/gpu/pack_text.h"

#include "runtime/cuda/packed_text.h"

#include <climits>
#include <lz4hc.h>
#include <map>

namespace tilewright::gpu {
namespace {

using namespace runtime::cuda;

/// The class and the length of the name that `text` starts with, or a length of 0.
std::pair<std::size_t, std::size_t> name_at(std::string_view text) {
    for (std::size_t kind = 0; kind < name_classes.size(); ++kind) {
        const std::string_view start = name_classes[kind];
        if (text.starts_with(start)) {
            const std::size_t end =
                text.find_first_not_of(start[0] == '$' ? "0123456789_B" : "0123456789", start.size());
            if (end > start.size()) {
                return {kind, end};
            }
        }
    }
    return {0, 0};
}

} // namespace

std::string pack_text(const std::string &ptx) {
    // LLVM numbers registers from 1, so the new numbers stay within what each kernel declares.
    std::string relative;
    std::size_t text_bytes = 1;
    std::array<int, name_classes.size()> newest{};
    std::map<std::string_view, int> numbers;
    for (std::string_view rest = ptx; !rest.empty();) {
        const auto [kind, length] = name_at(rest);
        if (length == 0) {
            if (rest.starts_with(".entry")) {
                numbers.clear();
                newest = {};
                relative += static_cast<char>(restart);
            }
            relative += rest[0];
            ++text_bytes;
            rest.remove_prefix(1);
            continue;
        }
        const auto [entry, is_new] = numbers.try_emplace(rest.substr(0, length), newest[kind] + 1);
        const std::string name = std::string(name_classes[kind]) + std::to_string(entry->second);
        if (is_new) {
            ++newest[kind];
            relative += static_cast<char>(new_name + kind);
        } else if (const int distance = newest[kind] - entry->second; distance <= UCHAR_MAX / 2) {
            relative += {static_cast<char>(recent_name + kind), static_cast<char>(distance)};
        } else {
            relative += name;
        }
        text_bytes += name.size();
        rest.remove_prefix(length);
    }
    const auto size = static_cast<int>(relative.size());
    std::string block(LZ4_compressBound(size), '\0');
    block.resize(LZ4_compress_HC(relative.data(), block.data(), size, static_cast<int>(block.size()),
                                 LZ4HC_CLEVEL_MAX));
    const PackedText head{.digest = std::hash<std::string>()(ptx),
                          .block_bytes = static_cast<std::uint32_t>(block.size()),
                          .relative_bytes = static_cast<std::uint32_t>(size),
                          .text_bytes = text_bytes};
    return std::string(reinterpret_cast<const char *>(&head), sizeof head) + block;
}

} // namespace tilewright::gpu
