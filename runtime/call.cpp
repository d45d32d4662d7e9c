#include "runtime/call.h"

#include "runtime/cpu.h"
#include "runtime/hooks.h"

#include <algorithm>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>

namespace tilewright::runtime {
namespace {

thread_local Scratch *helper_scratch = nullptr;

Scratch &scratch_of(Call &call) {
    return helper_scratch != nullptr ? *helper_scratch : call.scratch;
}

} // namespace

HelperScratch::HelperScratch(Call &call) : call_(call) {
    helper_scratch = call.context.scratch == nullptr ? &scratch_ : nullptr;
}

HelperScratch::~HelperScratch() {
    helper_scratch = nullptr;
    std::size_t most = call_.helpers_scratch;
    while (scratch_.needed() > most &&
           !call_.helpers_scratch.compare_exchange_weak(most, scratch_.needed())) {
    }
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the runtime has libc only.
tw_status Call::fail(tw_status status, const char *format, ...) {
    if (!failed.test_and_set()) {
        const int used = std::snprintf(context.error, sizeof context.error, "%s: ", name);
        std::va_list arguments;
        va_start(arguments, format);
        (void)std::vsnprintf(context.error + used, sizeof context.error - used, format, arguments);
        va_end(arguments);
    }
    return status;
}

void *Call::allocate_bytes(std::int64_t bytes) {
    void *memory = bytes < 0 ? nullptr : scratch_of(*this).allocate(bytes);
    if (memory == nullptr) {
        fail(TW_OUT_OF_MEMORY,
             "could not get %" PRId64 " bytes of working memory; compute smaller rectangles", bytes);
    }
    return memory;
}

void *tw_rt2_allocate(Call *call, std::int64_t bytes) {
    return call->allocate_bytes(bytes);
}

int tw_rt2_release(Call *call, void *memory) {
    scratch_of(*call).release(memory);
    return TW_OK;
}

int tw_rt2_threads(Call *call, double cycles) {
    // Below this, handing work to another core costs more than it saves.
    constexpr double cycles_per_thread = 8000;
    if (cycles < 2 * cycles_per_thread) {
        return 1;
    }
    if (call->threads == 0) {
        call->threads =
            std::min(call->context.threads > 0 ? call->context.threads : available_cpus(), max_threads);
    }
    return static_cast<int>(std::min<double>(call->threads, cycles / cycles_per_thread));
}

int tw_rt2_reject(Call *call, const char *format, const double *values) {
    static_assert(reject_values == 6);
    return call->fail(TW_BAD_ARGUMENT, format, values[0], values[1], values[2], values[3], values[4],
                      values[5]);
}

} // namespace tilewright::runtime
