// Wraps a program's bytes as an executable.
#include "cell_spu_backend/isa/program.h"
#include "cell_spu_backend/launch/launch.h"

#include <algorithm>
#include <elf.h>

namespace tilewright::spu {
namespace {

using Bytes = std::vector<std::uint8_t>;

// A loader may fetch segments by DMA, which is quickest if file and local store agree modulo 128.
constexpr std::int64_t image_offset = 128;
constexpr int segment_count = 2;

enum SectionIndex : std::uint8_t { Text = 1, Data, Bss, Symbols, Strings, SectionCount };

void append(Bytes &bytes, int width, std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) {
        bytes.resize(bytes.size() + width);
        tw_spu_store(&bytes[bytes.size() - width], value, width);
    }
}

/// Gives the offset of `part`, which is a multiple of 16.
std::int64_t append(Bytes &bytes, const Bytes &part) {
    const std::int64_t offset = (std::ssize(bytes) + 15) & ~15;
    bytes.resize(offset + part.size());
    std::ranges::copy(part, bytes.begin() + offset);
    return offset;
}

std::int64_t add_string(Bytes &strings, const std::string &text) {
    const std::int64_t offset = std::ssize(strings);
    strings.insert(strings.end(), text.c_str(), text.c_str() + text.size() + 1);
    return offset;
}

Bytes symbol_table(const Layout &layout, Bytes &strings) {
    Bytes symbols(sizeof(Elf32_Sym));
    for (const auto &[name, address] : layout.labels) {
        const SectionIndex beyond_text = address < layout.data.end() ? Data : Bss;
        append(symbols, 4, {add_string(strings, name), address, 0});
        append(symbols, 2, {0, address < layout.text.end() ? Text : beyond_text});
    }
    return symbols;
}

Bytes file_and_segment_headers(const Layout &layout, std::int64_t entry, std::int64_t sections_offset) {
    Bytes bytes{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2MSB, EV_CURRENT};
    bytes.resize(EI_NIDENT);
    append(bytes, 2, {ET_EXEC, EM_SPU});
    append(bytes, 4, {EV_CURRENT, entry, sizeof(Elf32_Ehdr), sections_offset, 0});
    append(
        bytes, 2,
        {sizeof(Elf32_Ehdr), sizeof(Elf32_Phdr), segment_count, sizeof(Elf32_Shdr), SectionCount, Strings});
    const auto segment = [&](const Section &first, std::int64_t end, int flags) {
        append(bytes, 4,
               {PT_LOAD, image_offset + first.start, first.start, first.start, first.size, end - first.start,
                flags, image_offset});
    };
    segment(layout.text, layout.text.end(), PF_R | PF_X);
    segment(layout.data, layout.bss.end(), PF_R | PF_W);
    return bytes;
}

} // namespace

std::vector<std::uint8_t> to_elf(const Program &program) {
    const Layout layout = lay_out(program);
    Bytes file(image_offset);
    append(file, assemble(program));

    Bytes strings(1);
    Bytes sections(sizeof(Elf32_Shdr));
    const auto loaded = [&](const char *name, int type, int flags, const Section &section) {
        append(sections, 4,
               {add_string(strings, name), type, SHF_ALLOC | flags, section.start,
                image_offset + std::min(section.start, layout.data.end()), section.size, 0, 0,
                section.alignment, 0});
    };
    loaded(".text", SHT_PROGBITS, SHF_EXECINSTR, layout.text);
    loaded(".data", SHT_PROGBITS, SHF_WRITE, layout.data);
    loaded(".bss", SHT_NOBITS, SHF_WRITE, layout.bss);

    const Bytes symbols = symbol_table(layout, strings);
    append(sections, 4,
           {add_string(strings, ".symtab"), SHT_SYMTAB, 0, 0, append(file, symbols), std::ssize(symbols),
            Strings, std::ssize(layout.labels) + 1, 4, sizeof(Elf32_Sym)});
    const std::int64_t own_name = add_string(strings, ".strtab");
    append(sections, 4, {own_name, SHT_STRTAB, 0, 0, append(file, strings), std::ssize(strings), 0, 0, 1, 0});

    const std::int64_t sections_offset = append(file, sections);
    std::ranges::copy(file_and_segment_headers(layout, layout.labels.at(program.entry), sections_offset),
                      file.begin());
    return file;
}

} // namespace tilewright::spu
