// Prints a program in the syntax of GNU as.
#include "cell_spu_backend/isa/encoding.h"
#include "cell_spu_backend/isa/program.h"

#include <algorithm>
#include <fmt/format.h>
#include <span>

namespace tilewright::spu {
namespace {

/// One line of printable ASCII. GNU as would take `# 12` for a line number.
std::string to_comment(std::string text) {
    std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
    text.erase(0, text.find_first_not_of(' '));
    const bool numbered = !text.empty() && text[0] >= '0' && text[0] <= '9';
    return (numbered ? "## " : "# ") + text;
}

std::string commented(const std::string &text, const std::string &comment) {
    return comment.empty() ? text + '\n' : fmt::format("{:<39} {}\n", text, to_comment(comment));
}

std::string alignment(int bytes) {
    return fmt::format("    .balign {}\n", bytes);
}

struct LinePrinter {
    std::string operator()(const Instruction &instruction) const {
        return commented("    " + to_string(instruction), instruction.comment);
    }
    std::string operator()(const Label &label) const { return label.name + ":\n"; }
    std::string operator()(const Comment &comment) const { return "    " + to_comment(comment.text) + '\n'; }
    std::string operator()(const Align &align) const { return alignment(align.bytes); }
};

} // namespace

std::string to_string(const Instruction &instruction) {
    const auto &[op, rt, ra, rb, rc, immediate, label, branch, comment] = instruction;
    const std::string address = immediate == 0 ? label : fmt::format("{}{:+}", label, immediate);
    std::string text;
    print({op, rt, ra, rb, rc, immediate}, label.empty() ? nullptr : address.c_str(), branch.c_str(),
          [&](std::string_view piece) { text += piece; });
    return text;
}

std::string to_listing(const Program &program) {
    const Layout layout = lay_out(program);
    std::string text = fmt::format("    .text\n    .globl {}\n", program.entry);
    for (const Line &line : program.code) {
        text += std::visit(LinePrinter{}, line);
    }
    text += alignment(layout.text.alignment);

    text += "\n    .data\n" + alignment(layout.data.alignment);
    for (const Constant &constant : program.constants) {
        text += commented(constant.label + ':', constant.comment);
        for (std::span rest(constant.bytes); !rest.empty();) {
            const auto row = rest.first(std::min<std::size_t>(rest.size(), 16));
            text += fmt::format("    .byte {:#04x}\n", fmt::join(row, ","));
            rest = rest.subspan(row.size());
        }
        text += constant.bytes.size() % 16 != 0 ? alignment(16) : "";
    }

    text += "\n    .section .bss\n" + alignment(layout.bss.alignment);
    for (const Reservation &reservation : program.reservations) {
        text += alignment(reservation.alignment) + commented(reservation.label + ':', reservation.comment);
        text += reservation.bytes > 0 ? fmt::format("    .space {}\n", reservation.bytes) : "";
    }
    return text + alignment(16);
}

} // namespace tilewright::spu
