// A libcuda.so.1 for machines with no GPU, written against NVIDIA's cuda.h. It is as strict as the documents
// allow: a stream does nothing until it is waited for, fresh memory holds rubbish, and each access of a
// kernel is checked. It says nothing about speed, or about races between the threads of a real device.
#include "tests/gpu/ptxas.h"
#include "tests/gpu/stand_in/counts.h"
#include "tests/gpu/stand_in/opencl.h"

#include <algorithm>
#include <cstring>
#include <cuda.h>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter,
// performance-no-int-to-ptr)
using namespace tilewright::stand_in;

struct CUctx_st {};
struct CUmemPoolHandle_st {};
struct CUstream_st {
    std::vector<std::function<void()>> pending;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE; ///< No graph is kept.
};
struct CUfunc_st {
    Kernel kernel;
};
struct CUmod_st {
    std::string ptx;
    std::list<CUfunc_st> functions;
};

namespace {

constexpr std::size_t device_bytes = std::size_t{6} << 30;
constexpr std::size_t alignment = 256;
constexpr unsigned max_grid_side = 65535;

struct State {
    std::mutex mutex;
    CUctx_st primary;
    CUmemPoolHandle_st pool;
    CUstream_st default_stream;
    std::list<CUmod_st> modules;
    Allocations allocations;
    Counts counts{};
    std::string failure = "refused by the stand-in";
};

State &state() {
    static State one;
    return one;
}

thread_local int contexts = 0;

void require(bool condition, const char *what) {
    if (!condition) {
        throw std::invalid_argument(what);
    }
}

CUresult serve(const std::function<void()> &call) {
    const std::scoped_lock lock(state().mutex);
    try {
        require(contexts > 0, "no context is current");
        call();
        return CUDA_SUCCESS;
    } catch (const std::bad_alloc &) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    } catch (const std::exception &error) {
        state().failure = error.what();
        return CUDA_ERROR_INVALID_VALUE;
    }
}

CUstream_st &stream_of(CUstream stream) {
    return stream != nullptr ? *stream : state().default_stream;
}

void drain(CUstream stream) {
    for (const auto &work : std::exchange(stream_of(stream).pending, {})) {
        work();
    }
}

char *on_device(CUdeviceptr first, std::size_t bytes) {
    const auto after = state().allocations.upper_bound(first);
    require(after != state().allocations.begin() &&
                first + bytes <= std::prev(after)->first + std::prev(after)->second,
            "the memory is not the device's");
    return reinterpret_cast<char *>(first);
}

CUdeviceptr allocate(std::size_t bytes) {
    require(bytes > 0, "no bytes");
    if (bytes > device_bytes) {
        throw std::bad_alloc();
    }
    void *memory = operator new(bytes, std::align_val_t{alignment});
    std::memset(memory, 0xCD, std::min<std::size_t>(bytes, 64 << 20));
    return state().allocations.emplace(reinterpret_cast<CUdeviceptr>(memory), bytes).first->first;
}

void release(CUdeviceptr memory) {
    require(state().allocations.erase(memory) == 1, "the memory was not allocated");
    operator delete(reinterpret_cast<void *>(memory), std::align_val_t{alignment});
}

template <typename T, typename Value>
CUresult give(T *place, Value value, bool valid = true) {
    *place = value;
    return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace

extern "C" const Counts *stand_in_counts() {
    return &state().counts;
}

CUresult cuInit(unsigned flags) {
    return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuGetErrorString(CUresult, const char **text) {
    return give(text, state().failure.c_str());
}
CUresult cuDeviceGetCount(int *count) {
    return give(count, 1);
}
CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    return give(device, ordinal, ordinal == 0);
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
    const bool major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
    return give(value, major ? 9 : 0, major || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}
CUresult cuDeviceGetName(char *name, int bytes, CUdevice) {
    return std::snprintf(name, bytes, "a stand-in on the processor") > 0 ? CUDA_SUCCESS
                                                                         : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuDeviceTotalMem(std::size_t *bytes, CUdevice) {
    return give(bytes, device_bytes);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
    return give(context, &state().primary);
}
CUresult cuCtxPushCurrent(CUcontext context) {
    return give(&contexts, contexts + 1, context == &state().primary);
}
CUresult cuCtxPopCurrent(CUcontext *context) {
    return give(context, &state().primary, contexts-- > 0);
}
CUresult cuCtxGetCurrent(CUcontext *context) {
    return give(context, contexts > 0 ? &state().primary : nullptr);
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *given) {
    CUmemPoolProps usual{};
    usual.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    usual.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    return give(pool, &state().pool, std::memcmp(given, &usual, sizeof usual) == 0);
}
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute attribute, void *value) {
    const bool known = attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
                           ? *static_cast<cuuint64_t *>(value) > 0
                           : attribute == CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
    return known ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemAllocFromPoolAsync(CUdeviceptr *memory, std::size_t bytes, CUmemoryPool pool, CUstream) {
    return serve([&] {
        require(pool == &state().pool, "no such pool");
        *memory = allocate(bytes);
        ++state().counts.held;
    });
}
CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream) {
    return serve([&] {
        --state().counts.held;
        stream_of(stream).pending.emplace_back([=] { release(memory); });
    });
}
CUresult cuMemAlloc(CUdeviceptr *memory, std::size_t bytes) {
    return serve([&] { *memory = allocate(bytes); });
}
CUresult cuMemFree(CUdeviceptr memory) {
    return serve([&] { release(memory); });
}
CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr memory) {
    return serve([&] {
        require(attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, "no such attribute");
        on_device(memory, 1);
        *static_cast<int *>(value) = 0;
    });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, std::size_t bytes, CUstream stream) {
    return serve([&] {
        require(bytes <= 64 << 10, "so large a copy may wait for the stream");
        ++state().counts.copies;
        stream_of(stream).pending.emplace_back(
            [to, taken = std::string(static_cast<const char *>(from), bytes)] {
                std::ranges::copy(taken, on_device(to, taken.size()));
            });
    });
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, std::size_t bytes) {
    return serve([&] { std::memcpy(on_device(to, bytes), from, bytes); });
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    return serve([&] {
        stream_of(stream).pending.emplace_back(
            [=] { std::memcpy(on_device(to, bytes), on_device(from, bytes), bytes); });
    });
}
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *given, CUstream stream) {
    return serve([&] {
        const CUDA_MEMCPY2D copy = *given;
        require(copy.srcXInBytes + copy.srcY + copy.dstXInBytes + copy.dstY == 0, "offsets are not modelled");
        require(std::min(copy.srcPitch, copy.dstPitch) >= copy.WidthInBytes &&
                    std::max(copy.srcPitch, copy.dstPitch) <= INT32_MAX,
                "a pitch is out of range");
        ++state().counts.copies;
        stream_of(stream).pending.emplace_back([copy] {
            for (std::size_t y = 0; y < copy.Height; ++y) {
                std::memcpy(copy.dstMemoryType == CU_MEMORYTYPE_DEVICE
                                ? on_device(copy.dstDevice + (y * copy.dstPitch), copy.WidthInBytes)
                                : static_cast<char *>(copy.dstHost) + (y * copy.dstPitch),
                            copy.srcMemoryType == CU_MEMORYTYPE_DEVICE
                                ? on_device(copy.srcDevice + (y * copy.srcPitch), copy.WidthInBytes)
                                : static_cast<const char *>(copy.srcHost) + (y * copy.srcPitch),
                            copy.WidthInBytes);
            }
        });
    });
}

CUresult cuModuleLoadData(CUmodule *module, const void *ptx) {
    return serve([&] {
        ++state().counts.modules;
        require(tilewright::test::assembles(static_cast<const char *>(ptx)), "ptxas refuses the module");
        *module = &state().modules.emplace_back(CUmod_st{static_cast<const char *>(ptx), {}});
    });
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return serve([&] { *function = &module->functions.emplace_back(CUfunc_st{Kernel(module->ptx, name)}); });
}
CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared_bytes, CUstream stream,
                        void **arguments, void **) {
    return serve([&] {
        require(std::min({x, y, z}) > 0 && x <= INT32_MAX && std::max(y, z) <= max_grid_side,
                "the grid is out of range");
        require(threads <= 256 && threads_y * threads_z == 1 && shared_bytes <= 48 << 10,
                "the block is too large");
        ++state().counts.launches;
        stream_of(stream).pending.emplace_back([=, words = function->kernel.copy_arguments(arguments)] {
            function->kernel.run({{x, y, z}, threads, shared_bytes}, words, state().allocations);
        });
    });
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
    return serve([&] { *stream = new CUstream_st; });
}
CUresult cuStreamDestroy(CUstream stream) {
    return serve([&] {
        drain(stream);
        delete stream;
    });
}
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
    return give(&stream->capture, CU_STREAM_CAPTURE_STATUS_ACTIVE);
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph *) {
    return give(&stream->capture, CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    return give(status, stream_of(stream).capture);
}
CUresult cuStreamSynchronize(CUstream stream) {
    return serve([&] {
        ++state().counts.waits;
        drain(stream);
    });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter,
// performance-no-int-to-ptr)
