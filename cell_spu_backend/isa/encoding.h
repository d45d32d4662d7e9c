// Instructions as 32-bit words and as text. The simulator uses this too, so it needs nothing of libstdc++.
#pragma once

#include "cell_spu_backend/isa/instructions.h"

#include <cstdio>
#include <optional>

namespace tilewright::spu {

/// An instruction whose labels have become numbers. Operands that it lacks are 0.
struct Fields {
    Op op = Op::nop;
    int rt = 0, ra = 0, rb = 0, rc = 0;
    std::int32_t immediate = 0;
    std::int32_t branch = 0; ///< Bytes from a hint to its branch.

    bool operator==(const Fields &) const = default;
};

/// Some neighbouring bits of a word, counted from the least significant.
struct Bits {
    int shift = 0, width = 0;

    [[nodiscard]] constexpr std::uint32_t put(std::int32_t value) const {
        return (static_cast<std::uint32_t>(value) & ((1U << width) - 1)) << shift;
    }
    [[nodiscard]] constexpr std::int32_t get(std::uint32_t word) const {
        return static_cast<std::int32_t>((word >> shift) & ((1U << width) - 1));
    }
};

constexpr std::int32_t sign_extend(std::int32_t value, int width) {
    return value >= 1 << (width - 1) ? value - (1 << width) : value;
}

/// Where an operation keeps each part. What it lacks has no width.
struct Placement {
    Bits opcode, rt, ra, rb, rc, immediate, branch_low, branch_high;

    constexpr explicit Placement(const OpInfo &op) {
        const auto if_present = [&](char operand, Bits bits) {
            return op.operands.has(operand) ? bits : Bits{};
        };
        const auto leading = [](int width) { return Bits{32 - width, width}; };
        opcode = leading(11);
        rt = if_present('t', {0, 7});
        ra = if_present('a', {7, 7});
        rb = if_present('b', {14, 7});
        rc = if_present('c', {0, 7});
        branch_low = if_present('h', {0, 7});
        switch (op.format) {
        case Format::RR:
            immediate = if_present('i', op.immediate == Immediate::Signal ? Bits{0, 14} : Bits{7, 7});
            break;
        case Format::RRR:
            opcode = leading(4);
            rt = {21, 7};
            break;
        case Format::RI7:
            immediate = {14, 7};
            break;
        case Format::RI8:
            opcode = leading(10);
            immediate = {14, 8};
            break;
        case Format::RI10:
            opcode = leading(8);
            immediate = {14, 10};
            break;
        case Format::RI16:
            opcode = leading(9);
            immediate = {7, 16};
            break;
        case Format::RI18:
            opcode = leading(7);
            immediate = {7, 18};
            break;
        case Format::HintDirect:
            opcode = leading(7);
            immediate = {7, 16};
            branch_high = {23, 2};
            break;
        case Format::HintIndirect:
            branch_high = {14, 2};
            break;
        }
    }
};

/// Conversions store their scale subtracted from a bias. Other immediates have none.
constexpr int scale_bias(Immediate kind) {
    if (kind == Immediate::ScaleToFloat) {
        return 155;
    }
    return kind == Immediate::ScaleToInteger ? 173 : 0;
}

/// The operands must be in range.
constexpr std::uint32_t encode(const Fields &fields) {
    const OpInfo &op = info(fields.op);
    const Placement at(op);
    const int bias = scale_bias(op.immediate);
    const int immediate =
        bias != 0 ? bias - fields.immediate : fields.immediate / range_of(op.immediate).step;
    return at.opcode.put(op.opcode) | at.rt.put(fields.rt) | at.ra.put(fields.ra) | at.rb.put(fields.rb) |
           at.rc.put(fields.rc) | at.immediate.put(immediate) | at.branch_low.put(fields.branch >> 2) |
           at.branch_high.put(fields.branch >> 9);
}

/// For each value of a word's leading 11 bits, one more than its operation, or 0.
inline constexpr auto ops_by_prefix = [] {
    std::array<std::uint8_t, 2048> ops{};
    for (const OpInfo &op : op_table) {
        const int spare = 11 - Placement(op).opcode.width;
        for (int rest = 0; rest < 1 << spare; ++rest) {
            ops[(op.opcode << spare) + rest] = static_cast<int>(op.op) + 1;
        }
    }
    return ops;
}();

/// Nothing if the word is no instruction of the table.
constexpr std::optional<Fields> decode(std::uint32_t word) {
    const int entry = ops_by_prefix[word >> 21];
    if (entry == 0) {
        return std::nullopt;
    }
    const OpInfo &op = op_table[entry - 1];
    const Placement at(op);
    const Range range = range_of(op.immediate);
    std::int32_t immediate = at.immediate.get(word);
    if (const int bias = scale_bias(op.immediate); bias != 0) {
        immediate = bias - immediate;
        if (!range.holds(immediate)) {
            return std::nullopt;
        }
    } else if (range.low < 0) {
        immediate = sign_extend(immediate, at.immediate.width);
    }
    const int branch = sign_extend((at.branch_high.get(word) << 7) | at.branch_low.get(word), 9);
    return Fields{op.op,           at.rt.get(word),        at.ra.get(word), at.rb.get(word),
                  at.rc.get(word), immediate * range.step, 4 * branch};
}

/// Gives `write` the pieces of an instruction in GNU syntax. `immediate` and `branch`, unless null, stand for
/// those operands.
template <typename Write>
void print(const Fields &fields, const char *immediate, const char *branch, Write write) {
    const OpInfo &op = info(fields.op);
    const auto number = [&](const char *format, int value, const char *instead = nullptr) {
        std::array<char, 24> text{};
        std::snprintf(text.data(), text.size(), format, value);
        write(std::string_view(instead != nullptr ? instead : text.data()));
    };
    const char *immediate_format = "%d";
    if (op.immediate == Immediate::Relative) {
        immediate_format = ".%+d";
    } else if (op.immediate == Immediate::Channel) {
        immediate_format = "$ch%d";
    } else if (op.immediate == Immediate::Signal || op.immediate == Immediate::Absolute) {
        immediate_format = "%#x";
    }

    write(op.mnemonic);
    write(std::string_view(op.operands.syntax.empty() ? "" : " "));
    const std::array registers{fields.ra, fields.rb, fields.rc};
    for (const char &letter : op.operands.syntax) {
        if (letter == 't') {
            number("$%d", fields.rt);
        } else if (letter >= 'a' && letter <= 'c') {
            number("$%d", registers[letter - 'a']);
        } else if (letter == 'i') {
            number(immediate_format, fields.immediate, immediate);
        } else if (letter == 'h') {
            number(".%+d", fields.branch, branch);
        } else {
            write(std::string_view(&letter, 1));
        }
    }
}

} // namespace tilewright::spu
