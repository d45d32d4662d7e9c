// Makes an SPE from an ELF executable.
#include "cell_spu_backend/simulator/machine.h"

#include <algorithm>
#include <cstdlib>
#include <elf.h>

namespace tilewright::spu::simulator {
namespace {

/// Fills what the executable does not, so that a program cannot come to rely on zeros.
constexpr std::uint8_t undefined_byte = 0xa5;

template <typename T>
std::uint32_t big(const T &field) {
    return static_cast<std::uint32_t>(tw_spu_load(&field, sizeof field));
}

/// Gives what is wrong, or null.
const char *load_segment(Spe &spe, std::span<const std::uint8_t> file, const Elf32_Phdr &segment) {
    const std::uint64_t address = big(segment.p_vaddr);
    const std::uint64_t offset = big(segment.p_offset);
    const std::uint32_t stored = big(segment.p_filesz);
    const std::uint32_t size = big(segment.p_memsz);
    if (offset + stored > file.size() || stored > size) {
        return "has a segment that is cut short";
    }
    if (address + size > local_store_bytes) {
        return "has a segment beyond the 256 KiB of the local store";
    }
    std::memcpy(spe.store.bytes.data() + address, file.data() + offset, stored);
    spe.stack_limit = std::max<std::uint32_t>(spe.stack_limit, address + size);
    if ((big(segment.p_flags) & PF_X) != 0) {
        if (spe.text.size != 0 || address % 16 != 0) {
            return "needs its code in one segment, at a multiple of 16";
        }
        spe.text = {static_cast<std::uint32_t>(address), stored & ~3U};
    }
    return nullptr;
}

/// Gives what is wrong, or null.
const char *load(Spe &spe, std::span<const std::uint8_t> file) {
    Elf32_Ehdr header{};
    if (file.data() == nullptr || file.size() < sizeof header ||
        std::memcmp(file.data(), ELFMAG, SELFMAG) != 0) {
        return "is not an ELF file";
    }
    std::memcpy(&header, file.data(), sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS32 || header.e_ident[EI_DATA] != ELFDATA2MSB ||
        big(header.e_machine) != EM_SPU || big(header.e_type) != ET_EXEC) {
        return "is not a big-endian ELF32 executable for machine 23, the SPU";
    }
    for (std::uint64_t i = 0; i < big(header.e_phnum); ++i) {
        Elf32_Phdr segment{};
        const std::uint64_t offset = big(header.e_phoff) + (i * big(header.e_phentsize));
        if (offset + sizeof segment > file.size()) {
            return "has its segment table cut short";
        }
        std::memcpy(&segment, &file[offset], sizeof segment);
        if (const char *problem =
                big(segment.p_type) == PT_LOAD ? load_segment(spe, file, segment) : nullptr) {
            return problem;
        }
    }
    spe.pc = big(header.e_entry);
    return spe.pc % 4 != 0 || spe.pc - spe.text.start >= spe.text.size ? "has its entry outside its code"
                                                                       : nullptr;
}

} // namespace

bool add_spe(Machine &machine) {
    const auto index = static_cast<int>(machine.spe_count);
    const auto out_of_memory = [&] {
        return machine.fail(TW_SPU_UNAVAILABLE, "no memory for SPE %d", index);
    };
    auto *spe = static_cast<Spe *>(std::calloc(1, sizeof(Spe)));
    if (spe == nullptr) {
        return out_of_memory();
    }
    machine.all_spes[machine.spe_count++] = spe;
    spe->index = index;
    spe->store.bytes.fill(undefined_byte);
    std::memset(spe->registers.data(), undefined_byte, register_count * sizeof(Quad));

    const tw_spe &settings = machine.job.spe[index];
    if (const char *problem =
            load(*spe, {static_cast<const std::uint8_t *>(settings.elf), settings.elf_size})) {
        return machine.fail(TW_SPU_BAD_JOB, "the program for SPE %d %s", index, problem);
    }
    spe->store.claim(spe->text, code_claimant, false);
    spe->code = static_cast<Decoded *>(std::calloc(spe->text.size / 4, sizeof(Decoded)));
    if (spe->code == nullptr) {
        return out_of_memory();
    }
    for (std::uint32_t i = 0; i < spe->text.size / 4; ++i) {
        const std::uint32_t address = spe->text.start + (4 * i);
        spe->code[i] = predecode(tw_spu_load(&spe->store.bytes[address], 4), address,
                                 i > 0 ? &spe->code[i - 1] : nullptr);
    }
    return true;
}

} // namespace tilewright::spu::simulator
