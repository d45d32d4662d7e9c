// A program for one SPU, as an assembler sees it. One list gives both the executable and the listing.
#pragma once

#include "cell_spu_backend/isa/instructions.h"

#include <map>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace tilewright::spu {

/// Fields that the operation lacks are ignored; see `info(op).operands`. Registers are plain ints, so that a
/// compiler can hold virtual ones here until it assembles.
struct Instruction {
    Op op = Op::nop;
    int rt = 0; ///< The result, the value stored or the condition of a branch.
    int ra = 0, rb = 0, rc = 0;
    std::int32_t immediate = 0; ///< As in assembly language: offsets are in bytes. Or a channel's number.
    std::string label;          ///< For ila and for addresses: the operand is this label plus `immediate`.
    std::string branch;         ///< For a hint: the label of the branch instruction.
    std::string comment;
};

/// Letters, digits, `_` and `.`, not starting with a digit.
struct Label {
    std::string name;
};

/// Any text. The listing makes it harmless.
struct Comment {
    std::string text;
};

/// Pads with nop and lnop up to a multiple of a power of two.
struct Align {
    int bytes = 8;
};

using Line = std::variant<Instruction, Label, Comment, Align>;

/// Initialised data, aligned and padded to 16 bytes. Byte 0 is the leftmost of a register.
struct Constant {
    std::string label;
    std::vector<std::uint8_t> bytes;
    std::string comment;
};

/// Memory that takes no room in the file. Its first contents are undefined.
struct Reservation {
    std::string label;
    int bytes = 0;
    int alignment = 16;
    std::string comment;
};

/// Code lies from address 0, then constants, then reservations. What is left above them is the stack.
struct Program {
    std::vector<Line> code;
    std::vector<Constant> constants;
    std::vector<Reservation> reservations;
    std::string entry = "_start";
};

/// The program is malformed or too large.
struct AssemblyError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Section {
    std::int64_t start = 0, size = 0;
    int alignment = 16;

    [[nodiscard]] std::int64_t end() const { return start + size; }
};

struct Layout {
    Section text, data, bss; ///< `bss.end()` is the lowest address that the stack may use.
    std::map<std::string, std::int64_t> labels;
};

/// Where everything lies, even if it overflows the local store. Throws AssemblyError for a bad or repeated
/// label, or a bad alignment.
Layout lay_out(const Program &program);

/// The local store from address 0 to the end of the constants. Throws AssemblyError if the program does not
/// fit, a label is unknown, or a register, immediate, branch or hint is out of range.
std::vector<std::uint8_t> assemble(const Program &program);

/// A big-endian ELF32 executable, with section headers and symbols. Throws as `assemble` does.
std::vector<std::uint8_t> to_elf(const Program &program);

/// Text that GNU as turns into the same bytes.
std::string to_listing(const Program &program);

/// One instruction without its comment. Nothing is checked, so it may have virtual registers.
std::string to_string(const Instruction &instruction);

} // namespace tilewright::spu
