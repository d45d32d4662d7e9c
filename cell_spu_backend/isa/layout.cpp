// Gives an address to every label of a program.
#include "cell_spu_backend/isa/layout.h"

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace tilewright::spu {
namespace {

std::int64_t aligned(std::int64_t address, int alignment) {
    return (address + alignment - 1) / alignment * alignment;
}

bool is_label(const std::string &name) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    const auto is_allowed = [&](char c) {
        return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.';
    };
    const bool reserved = name == "." || name == ".text" || name == ".data" || name == ".bss";
    return !name.empty() && !is_digit(name[0]) && !reserved && std::ranges::all_of(name, is_allowed);
}

void define(Layout &layout, const std::string &name, std::int64_t address) {
    if (!is_label(name)) {
        throw AssemblyError(fmt::format(
            "'{}' cannot be a label: use letters, digits, '_' and '.', and start with a letter", name));
    }
    if (!layout.labels.emplace(name, address).second) {
        throw AssemblyError(fmt::format("the label '{}' is defined twice", name));
    }
}

void require_alignment(Section &section, int bytes) {
    if (bytes < 1 || bytes > local_store_bytes || !std::has_single_bit(static_cast<unsigned>(bytes))) {
        throw AssemblyError(
            fmt::format("an alignment of {} is not a power of two up to {}", bytes, local_store_bytes));
    }
    section.alignment = std::max(section.alignment, bytes);
}

} // namespace

std::int64_t address_after(const Line &line, std::int64_t address) {
    if (const auto *align = std::get_if<Align>(&line)) {
        return aligned(address, align->bytes);
    }
    return std::holds_alternative<Instruction>(line) ? address + 4 : address;
}

Layout lay_out(const Program &program) {
    Layout layout;
    std::int64_t address = 0;
    for (const Line &line : program.code) {
        if (const auto *label = std::get_if<Label>(&line)) {
            define(layout, label->name, address);
        } else if (const auto *align = std::get_if<Align>(&line)) {
            require_alignment(layout.text, align->bytes);
        }
        address = address_after(line, address);
    }
    layout.text.size = aligned(address, layout.text.alignment);

    address = layout.data.start = layout.text.end();
    for (const Constant &constant : program.constants) {
        define(layout, constant.label, address);
        address += aligned(std::ssize(constant.bytes), 16);
    }
    layout.data.size = address - layout.data.start;

    for (const Reservation &reservation : program.reservations) {
        require_alignment(layout.bss, reservation.alignment);
    }
    address = layout.bss.start = aligned(address, layout.bss.alignment);
    for (const Reservation &reservation : program.reservations) {
        if (reservation.bytes < 0) {
            throw AssemblyError(fmt::format("'{}' reserves {} bytes", reservation.label, reservation.bytes));
        }
        address = aligned(address, reservation.alignment);
        define(layout, reservation.label, address);
        address += reservation.bytes;
    }
    layout.bss.size = aligned(address, 16) - layout.bss.start;
    return layout;
}

} // namespace tilewright::spu
