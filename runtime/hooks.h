// What generated code calls. It calls nothing of Halide's runtime, so a program's own Halide code and ours
// never meet. The digit in each name is the version of this contract and of program.h.
#pragma once

#include "runtime/program.h"

namespace tilewright::runtime {

using Task = int (*)(Call *call, int index, void *closure);

/// A CUDA kernel and its grid. The kernels of a module are named kernel_0 and so on.
struct Launch {
    const void *module; ///< A cuda::PackedText, aligned for it. Null: that of runtime/cuda/kernels.cu.
    std::int64_t kernel, arguments;
    std::array<std::int64_t, 3> blocks;
    std::int64_t threads, shared_bytes;
};
inline constexpr int max_kernel_arguments = 500;

extern "C" {

/// Working memory, aligned to a cache line. Null, with the error set, if there is none.
void *tw_rt2_allocate(Call *call, std::int64_t bytes);
int tw_rt2_release(Call *call, void *memory);

/// The number of threads that `cycles` of work deserve.
int tw_rt2_threads(Call *call, double cycles);

/// Runs task(first) to task(first + count - 1) on the shared pool, and returns a failing status if any.
int tw_rt2_parallel_for(Call *call, Task task, int first, int count, void *closure);

/// Reports a broken requirement. `format` prints up to `reject_values` doubles.
int tw_rt2_reject(Call *call, const char *format, const double *values);

// The irregular stages. Each takes its Func's extern arguments, then its output. A buffer's data is its first
// point.

/// Bit planes, lowest bit first: `strong` and `weak` in u64, and `edges` in as many bytes.
int tw_rt2_hysteresis(Call *call, const Buffer *strong, const Buffer *weak, const Buffer *edges);
int tw_rt2_gaussian_taps(Call *call, double sigma, int fraction_bits, const Buffer *taps);
int tw_rt2_sobel_taps(Call *call, int size, int order, const Buffer *taps);

/// As runtime::element_taps. The count is a plain function of its arguments, since bounds depend on it.
int tw_rt2_element_tap_count(int size, int shape, int iterations, int length);
int tw_rt2_element_taps(Call *call, int size, int shape, int iterations, int length, const Buffer *offsets);

/// As runtime::quantise_kernel, from f32 to i32. The count of fraction bits follows the first row of
/// `weights`.
int tw_rt2_quantise_kernel(Call *call, const Buffer *kernel, int sample_bits, const Buffer *weights);

/// As generators/correlation.h, from an f32 image and an f64 kernel to f64 sums, which are rounded if
/// `whole`.
int tw_rt2_correlate(Call *call, const Buffer *image, const Buffer *kernel, int whole, const Buffer *sums);

/// `image` is larger than `medians` by `size` - 1 each way.
int tw_rt2_median_of_bytes(Call *call, const Buffer *image, int size, const Buffer *medians);

// CUDA. All work goes on the caller's stream, and none of these waits for it.

/// Gets the call's images to where they are needed, and runs `routine`, which may call the functions below.
/// Its images are those on the device, and then the same number again for those on the host.
int tw_rt2_cuda_run(Call *call, Routine routine, const double *scalars, Buffer *images);

/// As on the host, with the memory on the device. What is not released is when the call ends.
void *tw_rt2_cuda_allocate(Call *call, std::int64_t bytes);
int tw_rt2_cuda_release(Call *call, void *memory);

/// A packed, planar copy on the device, for this call. Null, with the error set, if it fails.
void *tw_rt2_cuda_table(Call *call, const Buffer *table, int sample_bytes);
/// The same for bytes that never change, which are copied only the first time that a device sees `digest`.
void *tw_rt2_cuda_constant(Call *call, std::uint64_t digest, const void *data, std::int64_t bytes);

/// Each argument is in the low bytes of a word. The kernel's first two are not among them: it adds those to
/// its block's y and z, so that a grid may be larger than the device's limits.
int tw_rt2_cuda_launch(Call *call, const Launch *launch, const std::uint64_t *arguments);

/// As tw_rt2_hysteresis, on the device and for a whole batch.
int tw_rt2_cuda_hysteresis(Call *call, const Buffer *strong, const Buffer *weak, const Buffer *edges);
}

/// Applies X to the name of everything above, and of tw_rt2_invoke, for a loader.
// clang-format off
#define TW_RUNTIME_FUNCTIONS(X) \
    X(tw_rt2_invoke) X(tw_rt2_allocate) X(tw_rt2_release) \
    X(tw_rt2_threads) X(tw_rt2_parallel_for) X(tw_rt2_reject) \
    X(tw_rt2_hysteresis) X(tw_rt2_gaussian_taps) X(tw_rt2_sobel_taps) \
    X(tw_rt2_element_tap_count) X(tw_rt2_element_taps) X(tw_rt2_quantise_kernel) \
    X(tw_rt2_correlate) X(tw_rt2_median_of_bytes) \
    X(tw_rt2_cuda_run) X(tw_rt2_cuda_allocate) X(tw_rt2_cuda_release) X(tw_rt2_cuda_table) \
    X(tw_rt2_cuda_constant) X(tw_rt2_cuda_launch) X(tw_rt2_cuda_hysteresis)
// clang-format on

/// How many values tw_rt2_reject reads.
inline constexpr int reject_values = 6;

} // namespace tilewright::runtime
