// Messages and the trace.
#include "cell_spu_backend/simulator/machine.h"

#include "cell_spu_backend/isa/encoding.h"

#include <cstdarg>
#include <cstdlib>

namespace tilewright::spu::simulator {

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler checks printf formats.
Text text(const char *format, ...) {
    Text result{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(result.letters.data(), result.letters.size(), format, arguments);
    va_end(arguments);
    return result;
}

Text current_instruction(const Spe &spe) {
    const auto word = static_cast<std::uint32_t>(tw_spu_load(&spe.store.bytes[spe.pc], 4));
    const std::optional<Fields> fields = decode(word);
    if (!fields) {
        return text(".long 0x%08x", word);
    }
    Text result{};
    print(*fields, nullptr, nullptr, [&](std::string_view piece) {
        result = text("%s%.*s", result.c_str(), static_cast<int>(piece.size()), piece.data());
    });
    return result;
}

Machine::~Machine() {
    for (Spe *spe : spes()) {
        std::free(spe->code);
        std::free(spe);
    }
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler checks printf formats.
bool Machine::fail(tw_spu_result kind, const char *format, ...) {
    if (!failed()) {
        result = kind;
        va_list arguments;
        va_start(arguments, format);
        std::vsnprintf(job.error, sizeof job.error, format, arguments);
        va_end(arguments);
    }
    return false;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler checks printf formats.
bool Machine::fault(const Spe &spe, const char *format, ...) {
    std::array<char, sizeof job.error> reason{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(reason.data(), reason.size(), format, arguments);
    va_end(arguments);
    return fail(TW_SPU_FAULT, "SPE %d at 0x%05x (%s): %s", spe.index, spe.pc,
                current_instruction(spe).c_str(), reason.data());
}

bool Machine::conflict(const Spe &spe, const char *access, const Spe &owner, std::uint32_t address,
                       Claimants claimants) {
    const int claimant = std::countr_zero(claimants);
    const bool writes = (owner.store.writers[address / 16] & bit(claimant)) != 0;
    Text reason = text("which holds code");
    if (claimant < atomic_tag) {
        reason =
            text("before the wait for tag %d, whose transfer %s it", claimant, writes ? "writes" : "reads");
    } else if (claimant == atomic_tag) {
        reason = text("before the status of its atomic command is read");
    } else if (claimant >= first_spe_claimant) {
        reason = text("while a transfer by SPE %d %s it", claimant - first_spe_claimant,
                      writes ? "writes" : "reads");
    }
    const Text whose = &owner == &spe ? Text{} : text(" of SPE %d", owner.index);
    return fault(spe, "%s 0x%05x%s, %s", access, address, whose.c_str(), reason.c_str());
}

void Machine::record(tw_spu_event event) const {
    tw_spu_trace *trace = job.trace;
    if (trace == nullptr || event.end <= event.start) {
        return;
    }
    if (trace->count >= trace->capacity) {
        ++trace->dropped;
        return;
    }
    event.start += trace->cycles;
    event.end += trace->cycles;
    trace->events[trace->count++] = event;
}

void Machine::record_compute(const Spe &spe, Cycle end) const {
    record({spe.computing_since, end, TW_SPU_COMPUTE, spe.index});
}

} // namespace tilewright::spu::simulator
