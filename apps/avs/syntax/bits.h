#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <vector>

namespace tilewright::avs {

using Bytes = std::vector<std::uint8_t>;

/// What the parsers throw at bits that no valid stream has.
struct Damage : std::runtime_error {
    explicit Damage(const char *literal) : runtime_error(literal), cause(literal) {}

    const char *cause; ///< Outlives the exception.
};

/// The bits of one unit, from the last byte of its start code.
class Payload {
public:
    /// Unless it `is_bare`, the encoder has put two bits into whatever would look like a start code, and a 1
    /// after the last field.
    Payload(std::span<const std::uint8_t> unit, bool is_bare);

    [[nodiscard]] const std::uint8_t *data() const { return bytes_.data(); }
    [[nodiscard]] std::size_t last_one() const { return last_one_; }
    /// No field goes past it.
    [[nodiscard]] std::size_t end() const { return end_; }

private:
    Bytes bytes_;
    std::size_t last_one_ = 0, end_ = 0;
};

/// Zeros follow a payload, and no Exp-Golomb code is all zeros. So only `check` need look for its end, as
/// long as fewer than `most_fixed_bytes` of other fields lie between two codes.
class Bits {
public:
    static constexpr int most_fixed_bytes = 24;

    Bits() = default;
    explicit Bits(const Payload &payload, std::size_t position = 8)
        : data_(payload.data()), position_(position), end_(payload.end()) {}

    /// From 1 to 32 bits.
    unsigned read(int count) {
        const std::uint64_t next = peek();
        position_ += count;
        return next >> (64 - count);
    }
    bool flag() { return read(1) != 0; }

    unsigned golomb(int order = 0) {
        const std::uint64_t next = peek();
        if (next >> (63 - most_zeros) == 0) [[unlikely]] {
            throw Damage{position_ >= end_ ? ends_early : "a code is too long"};
        }
        const int length = (2 * std::countl_zero(next)) + 1 + order;
        position_ += length;
        return (next >> (64 - length)) - (1U << order);
    }
    int signed_golomb() {
        const auto code = static_cast<int>(golomb());
        const int negative = (code & 1) - 1;
        return (((code + 1) >> 1) ^ negative) - negative;
    }

    void check() const {
        if (position_ > end_) [[unlikely]] {
            throw Damage{ends_early};
        }
    }
    [[nodiscard]] std::size_t position() const { return position_; }

private:
    static constexpr int most_zeros = 24;
    static constexpr const char *ends_early = "the data ends early";

    /// At least 57 bits.
    [[nodiscard]] std::uint64_t peek() const {
        std::uint64_t word = 0;
        std::memcpy(&word, data_ + (position_ / 8), sizeof word);
        return __builtin_bswap64(word) << (position_ % 8);
    }

    const std::uint8_t *data_ = nullptr;
    std::size_t position_ = 0, end_ = 0;
};

} // namespace tilewright::avs
