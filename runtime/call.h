// The state of one call: its settings, its first error and its working memory.
#pragma once

#include "runtime/program.h"
#include "runtime/scratch.h"

#include <algorithm>
#include <atomic>

namespace tilewright::runtime {

struct Images;
namespace cuda {
class Queue;
}

/// Returns the status of `expression` unless it is TW_OK.
#define TW_TRY(expression)                                                                                   \
    if (const auto status = static_cast<tw_status>(expression); status != TW_OK) {                           \
        return status;                                                                                       \
    }

struct Call {
    Call(tw_context &settings, const char *program_name)
        : context(settings), name(program_name), scratch(settings.scratch, settings.scratch_size) {
        context.error[0] = '\0';
    }

    /// Keeps the first message of the call, from any thread, and returns `status`.
    [[gnu::format(printf, 3, 4)]] tw_status fail(tw_status status, const char *format, ...);

    /// Null, with the error set, if memory has run out. It lasts until the call ends.
    template <typename T>
    T *allocate(std::int64_t count) {
        return static_cast<T *>(allocate_bytes(count * static_cast<std::int64_t>(sizeof(T))));
    }
    void *allocate_bytes(std::int64_t bytes);

    /// The size of caller's memory that would have served the whole call.
    [[nodiscard]] std::size_t scratch_needed() const {
        return scratch.needed() + (helpers_scratch * std::max(threads - 1, 0));
    }

    tw_context &context;
    const char *name;
    Scratch scratch;
    tw_target target = TW_BASELINE; ///< The instruction set or device in use.
    int threads = 0;                ///< Settled when the first large enough piece of work asks.
    const Images *images = nullptr; ///< For TW_CUDA, whose routine places them itself.
    cuda::Queue *queue = nullptr;
    std::atomic_flag failed;
    std::atomic<std::size_t> helpers_scratch{0}; ///< The most that any worker has used of its own.
};

/// While this lives, a worker's allocations for `call` come from memory that it keeps, and so has in its
/// cache, unless the caller has given memory of their own.
class HelperScratch {
public:
    explicit HelperScratch(Call &call);
    HelperScratch(const HelperScratch &) = delete;
    HelperScratch &operator=(const HelperScratch &) = delete;
    ~HelperScratch();

private:
    Call &call_;
    Scratch scratch_{nullptr, 0};
};

} // namespace tilewright::runtime
