#include "tests/gpu/device.h"

#include "runtime/layout.h"

#include <cuda.h>
#include <dlfcn.h>

// The program must start where there is no driver. cuda.h gives some names a version.
#define TW_QUOTED(name) #name
#define TW_DRIVER(function, ...)                                                                             \
    check(find<decltype(&(function))>(TW_QUOTED(function))(__VA_ARGS__), #function)

namespace tilewright::test {
namespace {

template <typename Function>
Function find(const char *name) {
    static void *const library = dlopen("libcuda.so.1", RTLD_NOW);
    return reinterpret_cast<Function>(dlsym(library, name));
}

void check(CUresult result, const char *function) {
    const char *reason = "";
    if (result != CUDA_SUCCESS) {
        find<decltype(&cuGetErrorString)>("cuGetErrorString")(result, &reason);
    }
    EXPECT_EQ(result, CUDA_SUCCESS) << function << ": " << reason;
}

} // namespace

const stand_in::Counts *stand_in_counts() {
    const auto counts = find<const stand_in::Counts *(*)()>("stand_in_counts");
    return counts != nullptr ? counts() : nullptr;
}

Stream::Stream() {
    CUcontext context = nullptr;
    CUstream stream = nullptr;
    TW_DRIVER(cuInit, 0);
    TW_DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
    TW_DRIVER(cuCtxPushCurrent, context);
    TW_DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    handle_ = stream;
}

Stream::~Stream() {
    CUcontext context = nullptr;
    TW_DRIVER(cuStreamDestroy, static_cast<CUstream>(handle_));
    TW_DRIVER(cuCtxPopCurrent, &context);
}

void Stream::wait() const {
    TW_DRIVER(cuStreamSynchronize, static_cast<CUstream>(handle_));
}

void Stream::capture(const std::function<void()> &work) const {
    CUgraph graph = nullptr;
    TW_DRIVER(cuStreamBeginCapture, static_cast<CUstream>(handle_), CU_STREAM_CAPTURE_MODE_RELAXED);
    work();
    TW_DRIVER(cuStreamEndCapture, static_cast<CUstream>(handle_), &graph);
}

bool has_current_context() {
    CUcontext context = nullptr;
    TW_DRIVER(cuCtxGetCurrent, &context);
    return context != nullptr;
}

OnDevice::OnDevice(const Stream &stream, const tw_view &host, int shift)
    : view(host), stream_(stream), shift_(shift) {
    const auto [first, end] = runtime::Layout::of(host).byte_range();
    host_ = first;
    bytes_ = end - first;
    TW_DRIVER(cuMemAlloc, &memory_, bytes_ + shift);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    view.data = reinterpret_cast<char *>(memory_) + shift + (static_cast<char *>(host.data) - first);
    view.memory = TW_DEVICE;
    copy(true);
}

OnDevice::~OnDevice() {
    stream_.wait();
    TW_DRIVER(cuMemFree, memory_);
}

void OnDevice::download() const {
    copy(false);
}

void OnDevice::copy(bool upwards) const {
    CUDA_MEMCPY2D rows{.srcMemoryType = upwards ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
                       .dstMemoryType = upwards ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST};
    rows.srcHost = rows.dstHost = host_;
    rows.srcDevice = rows.dstDevice = memory_ + shift_;
    rows.srcPitch = rows.dstPitch = rows.WidthInBytes = bytes_;
    rows.Height = 1;
    TW_DRIVER(cuMemcpy2DAsync, &rows, static_cast<CUstream>(stream_.context().stream));
    stream_.wait();
}

} // namespace tilewright::test
