#include "apps/common/calls.h"

#include "runtime/call.h"
#include "runtime/cpu.h"
#include "runtime/hooks.h"

#include <cstdio>

namespace tilewright::apps {

void check(tw_status status, const tw_context &context) {
    if (status == TW_BAD_ARGUMENT) {
        throw UsageError(context.error);
    }
    if (status != TW_OK) {
        throw Failure(status, context.error);
    }
}

tw_status guarded(tw_context *context, const char *name, const std::function<void(tw_context &)> &job) {
    tw_context defaults{};
    tw_context &used = context != nullptr ? *context : defaults;
    const auto fail = [&](tw_status status, const char *message) {
        (void)std::snprintf(used.error, sizeof used.error, "%s: %s", name, message);
        return status;
    };
    try {
        job(used);
        used.error[0] = '\0';
        return TW_OK;
    } catch (const Failure &error) {
        return fail(error.status, error.what());
    } catch (const UsageError &error) {
        return fail(TW_BAD_ARGUMENT, error.what());
    } catch (const std::bad_alloc &) {
        return fail(TW_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception &error) {
        return fail(TW_BAD_DATA, error.what());
    }
}

int thread_count(const tw_context &context) {
    return std::min(context.threads > 0 ? context.threads : runtime::available_cpus(), runtime::max_threads);
}

void parallel_for(const tw_context &context, int count, const std::function<void(int, tw_context &)> &task) {
    struct Job {
        const std::function<void(int, tw_context &)> &task;
        std::exception_ptr error;
    } job{task, nullptr};
    tw_context alone{
        .threads = 1, .target = context.target, .device = context.device, .stream = context.stream};
    runtime::Call call(alone, "");
    call.threads = thread_count(context);
    const runtime::Task run = [](runtime::Call *shared, int index, void *closure) {
        Job &own = *static_cast<Job *>(closure);
        try {
            tw_context copy = shared->context;
            own.task(index, copy);
            return 0;
        } catch (...) {
            if (!shared->failed.test_and_set()) {
                own.error = std::current_exception();
            }
            return 1;
        }
    };
    if (runtime::tw_rt2_parallel_for(&call, run, 0, count, &job) != 0) {
        std::rethrow_exception(job.error);
    }
}

} // namespace tilewright::apps
