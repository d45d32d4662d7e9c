#include "runtime/cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>

namespace tilewright::runtime::cuda {
namespace {

Driver driver;
const char *refusal = nullptr;
Result started = success;

void load() {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == nullptr) {
        refusal =
            "there is no CUDA driver here: libcuda.so.1 does not load; install one, or use the target cpu";
        return;
    }
    const auto find = [&]<typename Function>(Function &function, const char *symbol) {
        function = reinterpret_cast<Function>(dlsym(library, symbol));
        refusal =
            function != nullptr ? refusal : "the CUDA driver is too old; install one for CUDA 11.2 or later";
    };
#define TW_FIND(name, symbol, parameters) find(driver.name, #symbol);
    TW_CUDA_FUNCTIONS(TW_FIND)
#undef TW_FIND
    if (refusal != nullptr) {
        return;
    }
    started = driver.init(0);
    if (started == no_device) {
        refusal = "the CUDA driver finds no GPU; check CUDA_VISIBLE_DEVICES, or use the target cpu";
        return;
    }
    pthread_atfork(nullptr, nullptr, [] {
        refusal =
            "CUDA does not work in the fork of a process that has used it; start the child with exec, or "
            "use the target cpu";
    });
}

} // namespace

const Driver *load_driver(Call &call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (refusal != nullptr) {
        call.fail(TW_UNSUPPORTED, "%s", refusal);
        return nullptr;
    }
    return check(call, started, "start") == TW_OK ? &driver : nullptr;
}

tw_status check(Call &call, Result result, const char *doing) {
    if (result == success) {
        return TW_OK;
    }
    const char *reason = nullptr;
    driver.error_string(result, &reason);
    return call.fail(result == out_of_memory ? TW_OUT_OF_MEMORY : TW_DEVICE_ERROR,
                     "CUDA could not %s: %s (error %d)", doing, reason != nullptr ? reason : "unknown",
                     result);
}

} // namespace tilewright::runtime::cuda
