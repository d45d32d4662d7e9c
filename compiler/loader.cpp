#include "compiler/loader.h"

#include "cell_spu_backend/host/hook.h"
#include "generators/error.h"
#include "runtime/hooks.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>
#include <span>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace tilewright {
namespace {

/// Each symbol has one of these. Its address field serves as the symbol's slot in the global offset table.
struct Stub {
    std::array<unsigned char, 8> jump{0xFF, 0x25, 2, 0, 0, 0, 0xCC, 0xCC}; // jmp [rip + 2]
    char *address = nullptr;
};

char *resolve(const std::string &name) {
#define TW_ENTRY(function) {#function, reinterpret_cast<void *>(runtime::function)},
    static const std::map<std::string, void *> ours{TW_RUNTIME_FUNCTIONS(TW_ENTRY) TW_ENTRY(tw_rt2_spu_run)};
#undef TW_ENTRY
    void *address = ours.contains(name) ? ours.at(name) : dlsym(RTLD_DEFAULT, name.c_str());
    if (address == nullptr) {
        throw Error(fmt::format("the pipeline calls {}, which this program does not have", name));
    }
    return static_cast<char *>(address);
}

void relocate(char *place, const Elf64_Rela &relocation, Stub &stub) {
    const auto put = [&](auto value) { std::memcpy(place, &value, sizeof value); };
    const auto put_relative = [&](const void *target) {
        put(static_cast<std::int32_t>(static_cast<const char *>(target) + relocation.r_addend - place));
    };
    switch (ELF64_R_TYPE(relocation.r_info)) {
    case R_X86_64_64:
        put(reinterpret_cast<std::uintptr_t>(stub.address + relocation.r_addend));
        break;
    case R_X86_64_PC32:
        put_relative(stub.address);
        break;
    case R_X86_64_PLT32:
        // A call within the object may name its section, with the function's offset in the addend.
        put_relative(std::abs(stub.address - place) < (1L << 30) ? static_cast<void *>(stub.address) : &stub);
        break;
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        put_relative(static_cast<const void *>(&stub.address));
        break;
    default:
        throw Error(fmt::format("cannot load a relocation of type {}", ELF64_R_TYPE(relocation.r_info)));
    }
}

template <typename T>
std::span<const T> table(const std::string &object, std::size_t offset, std::size_t bytes) {
    return {reinterpret_cast<const T *>(object.data() + offset), bytes / sizeof(T)};
}

} // namespace

LoadedObject::LoadedObject(const std::string &object) {
    const Elf64_Ehdr &header = table<Elf64_Ehdr>(object, 0, sizeof(Elf64_Ehdr))[0];
    const auto sections = table<Elf64_Shdr>(object, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const Elf64_Shdr &symbol_section = *std::ranges::find(sections, SHT_SYMTAB, &Elf64_Shdr::sh_type);
    const auto symbols = table<Elf64_Sym>(object, symbol_section.sh_offset, symbol_section.sh_size);
    const char *names = object.data() + sections[symbol_section.sh_link].sh_offset;

    // The stubs and the code come first, and the data starts a page of its own.
    std::vector<std::size_t> offsets(sections.size());
    std::size_t size = symbols.size() * sizeof(Stub);
    const auto align = [&](std::size_t to) { return size = (size + to - 1) / to * to; };
    const auto place_sections = [&](std::size_t flags) {
        for (std::size_t i = 0; i < sections.size(); ++i) {
            if ((sections[i].sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == flags) {
                offsets[i] = align(std::max<std::size_t>(sections[i].sh_addralign, 1));
                size += sections[i].sh_size;
            }
        }
        return align(getpagesize());
    };
    const std::size_t code_size = place_sections(SHF_ALLOC | SHF_EXECINSTR);
    place_sections(SHF_ALLOC);

    void *mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        throw std::bad_alloc();
    }
    char *base = static_cast<char *>(mapping);
    memory_.reset(base, [size](char *memory) { munmap(memory, size); });
    for (std::size_t i = 0; i < sections.size(); ++i) {
        if (offsets[i] != 0 && sections[i].sh_type != SHT_NOBITS) {
            std::memcpy(base + offsets[i], object.data() + sections[i].sh_offset, sections[i].sh_size);
        }
    }

    auto *stubs = static_cast<Stub *>(mapping);
    for (std::size_t i = 1; i < symbols.size(); ++i) {
        const Elf64_Sym &symbol = symbols[i];
        const std::string name = names + symbol.st_name;
        if (symbol.st_shndx < sections.size()) {
            stubs[i] = {.address = symbol.st_shndx == SHN_UNDEF
                                       ? resolve(name)
                                       : base + offsets[symbol.st_shndx] + symbol.st_value};
            symbols_[name] = stubs[i].address;
        }
    }
    for (const Elf64_Shdr &section : sections) {
        if (section.sh_type == SHT_RELA && offsets[section.sh_info] != 0) {
            for (const Elf64_Rela &relocation :
                 table<Elf64_Rela>(object, section.sh_offset, section.sh_size)) {
                relocate(base + offsets[section.sh_info] + relocation.r_offset, relocation,
                         stubs[ELF64_R_SYM(relocation.r_info)]);
            }
        }
    }
    if (mprotect(base, code_size, PROT_READ | PROT_EXEC) != 0) {
        throw Error(
            "this system does not let programs run code that they generate; use `tilewright compile`");
    }
}

} // namespace tilewright
