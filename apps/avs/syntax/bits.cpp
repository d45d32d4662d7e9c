#include "apps/avs/syntax/bits.h"

namespace tilewright::avs {
namespace {

/// After two bytes of zeros, a 2 has only its first six bits.
Bytes unescape(std::span<const std::uint8_t> unit) {
    Bytes bytes;
    unsigned waiting = 0;
    int count = 0;
    for (std::size_t i = 0; i < unit.size(); ++i) {
        const int kept = i >= 2 && unit[i] == 2 && unit[i - 1] == 0 && unit[i - 2] == 0 ? 6 : 8;
        waiting = (waiting << kept) | (unit[i] >> (8 - kept));
        count += kept;
        if (count >= 8) {
            count -= 8;
            bytes.push_back(waiting >> count);
        }
    }
    bytes.push_back(waiting << (8 - count));
    return bytes;
}

} // namespace

Payload::Payload(std::span<const std::uint8_t> unit, bool is_bare) {
    constexpr int zeros = Bits::most_fixed_bytes + 16;
    if (!is_bare && memmem(unit.data(), unit.size(), "\0\0\2", 3) != nullptr) {
        bytes_ = unescape(unit);
    } else {
        bytes_.reserve(unit.size() + zeros);
        bytes_.assign(unit.begin(), unit.end());
    }
    std::size_t used = bytes_.size();
    while (used > 1 && bytes_[used - 1] == 0) {
        --used;
    }
    last_one_ = used > 1 ? (8 * used) - 1 - std::countr_zero(bytes_[used - 1]) : 8;
    end_ = is_bare ? 8 * bytes_.size() : last_one_;
    bytes_.resize(bytes_.size() + zeros);
}

} // namespace tilewright::avs
