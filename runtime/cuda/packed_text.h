// PTX as libraries hold it, in a sixth of its size. Its registers are numbered in the order in which they
// appear, and most are used soon after, so they are written relative to the newest of their class. Code that
// recurs then has the same bytes, and a block in LZ4's format holds those.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilewright::runtime::cuda {

/// What comes before the number in each class of names.
inline constexpr std::array<std::string_view, 5> name_classes{"%rd", "%rs", "%r", "%p", "$L"};

/// A byte from this one up is a new name of a class.
inline constexpr unsigned new_name = 0x80;
/// A byte from this one up is a name of a class, and the next byte says how far before the newest it is.
inline constexpr unsigned recent_name = 0x90;
/// A new kernel, whose names start from 1 again.
inline constexpr unsigned restart = 0xFF;

/// The block follows this.
struct PackedText {
    /// By which tools find the modules in a library.
    static constexpr std::array<char, 8> mark{'T', 'W', '.', 'P', 'T', 'X', '.', '1'};

    std::array<char, 8> start = mark;
    std::uint64_t digest;
    std::uint32_t block_bytes;
    std::uint32_t relative_bytes; ///< After LZ4's decoding.
    std::uint64_t text_bytes;     ///< With the zero at its end.

    /// `memory` needs text_bytes and relative_bytes. The text is then at its start.
    void unpack(char *memory) const;
};

} // namespace tilewright::runtime::cuda
