#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace tilewright::test {

using Bytes = std::vector<std::uint8_t>;

/// One unit of an AVS stream, from its start code.
class BitWriter {
public:
    /// Unless it `is_bare`, nothing in it will look like a start code.
    explicit BitWriter(int code, bool is_bare = false)
        : bytes_{0, 0, 1, static_cast<std::uint8_t>(code)}, is_bare_(is_bare),
          zeros_(std::countr_zero(bytes_.back())) {}

    void put(unsigned value, int count) {
        while (count-- > 0) {
            if (!is_bare_ && used_ == 6 && zeros_ >= 22) {
                push(true);
                push(false);
            }
            push((value >> count & 1) != 0);
        }
    }
    bool flag(bool value) {
        put(value ? 1 : 0, 1);
        return value;
    }
    void golomb(unsigned value, int order = 0) {
        const unsigned code = value + (1U << order);
        const auto length = static_cast<int>(std::bit_width(code));
        put(0, length - 1 - order);
        put(code, length);
    }
    void signed_golomb(int value) { golomb(value > 0 ? (2 * value) - 1 : -2 * value); }

    Bytes finish() {
        flag(true);
        return bytes_;
    }

private:
    void push(bool bit) {
        if (used_ == 0) {
            bytes_.push_back(0);
        }
        bytes_.back() |= bit ? 0x80 >> used_ : 0;
        used_ = (used_ + 1) % 8;
        zeros_ = bit ? 0 : zeros_ + 1;
    }

    Bytes bytes_;
    bool is_bare_;
    int used_ = 0;
    int zeros_; ///< In a row, with those that end the start code.
};

} // namespace tilewright::test
