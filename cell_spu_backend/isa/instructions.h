// What is known of each SPU instruction. The encoder, the listing, the scheduler and the simulator all read
// this one table. It needs nothing of libstdc++ at link time.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilewright::spu {

inline constexpr int register_count = 128;
inline constexpr int link_register = 0;
inline constexpr int stack_register = 1;
inline constexpr int local_store_bytes = 256 * 1024;

/// The cycles lost by a taken branch with no hint, or by a hinted one that falls through.
inline constexpr int branch_miss_cycles = 18;
/// A hinted branch stalls until this many cycles after its hint.
inline constexpr int hint_cycles = 15;
/// A hint has no effect on a branch unless this many instructions run between them.
inline constexpr int hint_lead = 8;
/// A hint's branch lies from -256 to 255 instructions away.
inline constexpr int hint_reach = 256;

/// Named by mnemonic. `and_`, `or_` and `xor_` avoid C++'s keywords.
enum class Op : std::uint8_t {
#define TILEWRIGHT_OP(name, ...) name,
#include "cell_spu_backend/isa/instructions.def"
#undef TILEWRIGHT_OP
};

enum class Format : std::uint8_t { RR, RRR, RI7, RI8, RI10, RI16, RI18, HintDirect, HintIndirect };

enum class Pipe : std::uint8_t { Even, Odd };

/// The execution unit, which settles pipe and latency.
enum class Unit : std::uint8_t {
    Simple,
    Shift,
    Byte,
    Float,
    Multiply,
    Double,
    Nop,
    Shuffle, ///< This and those below are in the odd pipe.
    Load,
    Store,
    Channel,
    Branch,
    Hint,
    Lnop
};

/// The meaning of an immediate. Its value is always the one written in assembly language.
enum class Immediate : std::uint8_t {
    None,
    Bits7, ///< Signed or not; the instruction reads only the low bits.
    Bits8,
    Bits16,
    U5,
    U6,
    U18,
    S10,
    S16,
    Minus5, ///< The negated count of a right shift.
    Minus6,
    ScaleToFloat, ///< A power of two.
    ScaleToInteger,
    Offset,   ///< Bytes from a register.
    Absolute, ///< An address in the local store.
    Relative, ///< Bytes from the instruction.
    Channel,
    Signal
};

struct Range {
    int low, high;
    int step = 1;

    [[nodiscard]] constexpr bool holds(std::int64_t value) const {
        return value >= low && value <= high && value % step == 0;
    }
};

constexpr Range range_of(Immediate kind) {
    switch (kind) {
    case Immediate::None:
        break;
    case Immediate::Bits7:
        return {-64, 127};
    case Immediate::Bits8:
        return {-128, 255};
    case Immediate::Bits16:
        return {-32768, 65535};
    case Immediate::U5:
        return {0, 31};
    case Immediate::U6:
        return {0, 63};
    case Immediate::U18:
        return {0, local_store_bytes - 1};
    case Immediate::S10:
        return {-512, 511};
    case Immediate::S16:
        return {-32768, 32767};
    case Immediate::Minus5:
        return {-31, 0};
    case Immediate::Minus6:
        return {-63, 0};
    case Immediate::ScaleToFloat:
    case Immediate::ScaleToInteger:
    case Immediate::Channel:
        return {0, 127};
    case Immediate::Offset:
        return {-8192, 8176, 16};
    case Immediate::Absolute:
        return {0, local_store_bytes - 4, 4};
    case Immediate::Relative: // Addresses wrap, so the 16-bit field reaches the whole local store.
        return {4 - local_store_bytes, local_store_bytes - 4, 4};
    case Immediate::Signal:
        return {0, 0x3fff};
    }
    return {0, 0};
}

/// An instruction's operands. t, a, b and c are the registers rt, ra, rb and rc, i is the immediate, and h is
/// the branch that a hint is for.
struct Operands {
    std::string_view syntax; ///< As written in assembly language.
    std::string_view read;   ///< The registers read.
    bool writes_rt = false;

    [[nodiscard]] constexpr bool has(char operand) const { return contains(syntax, operand); }
    [[nodiscard]] constexpr bool reads(char operand) const { return contains(read, operand); }

private:
    static constexpr bool contains(std::string_view text, char letter) {
        return text.find(letter) != std::string_view::npos;
    }
};

namespace operands {
inline constexpr Operands bare{"", ""};
inline constexpr Operands unary{"t,a", "a", true};
inline constexpr Operands binary{"t,a,b", "ab", true};
inline constexpr Operands ternary{"t,a,b,c", "abc", true};
inline constexpr Operands accumulate{"t,a,b", "abt", true};
inline constexpr Operands with_immediate{"t,a,i", "a", true};
inline constexpr Operands constant{"t,i", "", true};
inline constexpr Operands update{"t,i", "t", true};
inline constexpr Operands consume{"t,i", "t"};
inline constexpr Operands load_offset{"t,i(a)", "a", true};
inline constexpr Operands store_offset{"t,i(a)", "at"};
inline constexpr Operands store_indexed{"t,a,b", "abt"};
inline constexpr Operands halt{"a,b", "ab"};
inline constexpr Operands halt_immediate{"a,i", "a"};
inline constexpr Operands jump{"i", ""};
inline constexpr Operands use_a{"a", "a"};
inline constexpr Operands branch_indirect{"t,a", "at"};
inline constexpr Operands hint{"h,i", ""};
inline constexpr Operands hint_indirect{"h,a", "a"};
inline constexpr Operands read_channel{"t,i", "", true};
inline constexpr Operands write_channel{"i,t", "t"};
} // namespace operands

struct OpInfo {
    Op op;
    std::string_view mnemonic;
    Format format;
    std::uint16_t opcode; ///< The word's leading bits, as many as the format has.
    Operands operands;
    Immediate immediate;
    Unit unit;

    [[nodiscard]] constexpr Pipe pipe() const { return unit < Unit::Shuffle ? Pipe::Even : Pipe::Odd; }

    /// The cycles from issue until another instruction can use the result.
    [[nodiscard]] constexpr int latency() const {
        switch (unit) {
        case Unit::Simple:
            return 2;
        case Unit::Shift:
        case Unit::Byte:
        case Unit::Shuffle:
        case Unit::Branch:
            return 4;
        case Unit::Float:
        case Unit::Load:
        case Unit::Store:
        case Unit::Channel:
            return 6;
        case Unit::Multiply:
            return 7;
        case Unit::Double:
            return 13;
        case Unit::Hint:
            return hint_cycles;
        case Unit::Nop:
        case Unit::Lnop:
            break;
        }
        return 0;
    }

    /// The cycles after its own in which nothing issues. Such an instruction is never one of a pair.
    [[nodiscard]] constexpr int blocks() const { return unit == Unit::Double ? 6 : 0; }
};

constexpr std::string_view without_underscore(std::string_view name) {
    name.remove_suffix(name.back() == '_' ? 1 : 0);
    return name;
}

inline constexpr std::array op_table{
#define TILEWRIGHT_OP(name, format, opcode, form, immediate, unit)                                           \
    OpInfo{Op::name,       without_underscore(#name), Format::format, opcode,                                \
           operands::form, Immediate::immediate,      Unit::unit},
#include "cell_spu_backend/isa/instructions.def"
#undef TILEWRIGHT_OP
};

constexpr const OpInfo &info(Op op) {
    return op_table[static_cast<std::size_t>(op)];
}

} // namespace tilewright::spu
