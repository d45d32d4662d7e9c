// The part of the CUDA driver's interface that we use. It is loaded on first use, so that a library needs no
// toolkit to build or link, and no driver to start.
#pragma once

#include "runtime/call.h"

namespace tilewright::runtime::cuda {

using Result = int;
using Handle = void *;

inline constexpr Result success = 0;
inline constexpr Result out_of_memory = 2;
inline constexpr Result no_device = 100;

/// The driver's numbers for attributes.
inline constexpr int capability_major = 75;
inline constexpr int capability_minor = 76;
inline constexpr int pointer_ordinal = 9;
inline constexpr int pool_adds_dependencies = 3;
inline constexpr int pool_release_threshold = 4;

/// One end of a CUDA_MEMCPY2D.
struct Rows {
    static constexpr int on_host = 1;
    static constexpr int on_device = 2;

    std::size_t x, y;
    int memory;
    const void *host, *device, *array;
    std::size_t pitch;
};

struct RowsCopy {
    Rows from, to;
    std::size_t bytes, count;
};

/// CUmemPoolProps.
struct PoolProperties {
    int pinned = 1;
    int handle_types = 0;
    int on_device = 1;
    int ordinal;
    std::array<std::uint64_t, 9> unused{};
};

/// Applies X to each function's name, symbol and parameters. A CUdeviceptr is passed as a pointer is.
// clang-format off
#define TW_CUDA_FUNCTIONS(X) \
    X(init, cuInit, (unsigned)) \
    X(error_string, cuGetErrorString, (Result, const char **)) \
    X(device_count, cuDeviceGetCount, (int *)) \
    X(device, cuDeviceGet, (int *, int)) \
    X(device_attribute, cuDeviceGetAttribute, (int *, int, int)) \
    X(device_memory, cuDeviceTotalMem_v2, (std::size_t *, int)) \
    X(retain_context, cuDevicePrimaryCtxRetain, (Handle *, int)) \
    X(push_context, cuCtxPushCurrent_v2, (Handle)) \
    X(pop_context, cuCtxPopCurrent_v2, (Handle *)) \
    X(create_pool, cuMemPoolCreate, (Handle *, const PoolProperties *)) \
    X(set_pool_attribute, cuMemPoolSetAttribute, (Handle, int, void *)) \
    X(allocate, cuMemAllocFromPoolAsync, (void **, std::size_t, Handle, Handle)) \
    X(release, cuMemFreeAsync, (void *, Handle)) \
    X(pointer_attribute, cuPointerGetAttribute, (void *, int, const void *)) \
    X(upload, cuMemcpyHtoDAsync_v2, (void *, const void *, std::size_t, Handle)) \
    X(copy_rows, cuMemcpy2DAsync_v2, (const RowsCopy *, Handle)) \
    X(load_module, cuModuleLoadData, (Handle *, const void *)) \
    X(find_kernel, cuModuleGetFunction, (Handle *, Handle, const char *)) \
    X(launch, cuLaunchKernel, \
      (Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void **, void **)) \
    X(is_capturing, cuStreamIsCapturing, (Handle, int *)) \
    X(wait, cuStreamSynchronize, (Handle))
// clang-format on

struct Driver {
#define TW_MEMBER(name, symbol, parameters) Result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    TW_CUDA_FUNCTIONS(TW_MEMBER)
#undef TW_MEMBER
};

/// Null, with the error set, if this process cannot use CUDA.
const Driver *load_driver(Call &call);

/// Fails the call, unless `result` is success. `doing` ends the sentence "CUDA could not".
tw_status check(Call &call, Result result, const char *doing);

} // namespace tilewright::runtime::cuda
