// Between the statuses of C functions and the exceptions of an application's host logic.
#pragma once

#include "generators/error.h"
#include "runtime/abi.h"

#include <functional>

namespace tilewright::apps {

/// A failure that has a status of its own. A UsageError is TW_BAD_ARGUMENT, and any other Error TW_BAD_DATA.
struct Failure : Error {
    Failure(tw_status code, const std::string &message) : Error(message), status(code) {}
    tw_status status;
};

/// Throws the context's error unless `status` is TW_OK.
void check(tw_status status, const tw_context &context);

/// Runs `job` with the context, or with the default one, and turns what it throws into a status and a
/// message.
tw_status guarded(tw_context *context, const char *name, const std::function<void(tw_context &)> &job);

/// How many threads the context allows.
int thread_count(const tw_context &context);

/// Runs task(0) to task(count - 1) on the shared pool, and throws what one of them threw. Each gets a context
/// of its own, with one thread.
void parallel_for(const tw_context &context, int count, const std::function<void(int, tw_context &)> &task);

} // namespace tilewright::apps
