// What generated code calls. It calls nothing of Halide's runtime, so a program's own Halide code and ours
// never meet. The digit in each name is the version of this contract and of program.h.
#pragma once

#include "runtime/program.h"

namespace tilewright::runtime {

using Task = int (*)(Call *call, int index, void *closure);

extern "C" {

/// Working memory, aligned to a cache line. Null, with the error set, if there is none.
void *tw_rt1_allocate(Call *call, std::int64_t bytes);
int tw_rt1_release(Call *call, void *memory);

/// The number of threads that `cycles` of work deserve.
int tw_rt1_threads(Call *call, double cycles);

/// Runs task(first) to task(first + count - 1) on the shared pool, and returns a failing status if any.
int tw_rt1_parallel_for(Call *call, Task task, int first, int count, void *closure);

/// Reports a broken requirement. `format` prints up to `reject_values` doubles.
int tw_rt1_reject(Call *call, const char *format, const double *values);

// The irregular stages. Each takes its Func's extern arguments, then its output.

/// Bit planes, lowest bit first: `strong` and `weak` in u64, and `edges` in as many bytes.
int tw_rt1_hysteresis(Call *call, const Buffer *strong, const Buffer *weak, const Buffer *edges);
int tw_rt1_gaussian_taps(Call *call, double sigma, int fraction_bits, const Buffer *taps);
int tw_rt1_sobel_taps(Call *call, int size, int order, const Buffer *taps);
}

/// Applies X to the name of everything above, and of tw_rt1_invoke, for a loader.
#define TW_RUNTIME_FUNCTIONS(X)                                                                              \
    X(tw_rt1_invoke)                                                                                         \
    X(tw_rt1_allocate) X(tw_rt1_release) X(tw_rt1_threads) X(tw_rt1_parallel_for) X(tw_rt1_reject)           \
        X(tw_rt1_hysteresis) X(tw_rt1_gaussian_taps) X(tw_rt1_sobel_taps)

/// How many values tw_rt1_reject reads.
inline constexpr int reject_values = 6;

} // namespace tilewright::runtime
