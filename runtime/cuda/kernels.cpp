#include "runtime/cuda/kernels.h"

// The assembler finds the file through its include path. It is empty if the build had no nvcc.
asm(".pushsection .rodata\n"
    "tw_cuda_kernels: .incbin \"kernels.ptx\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char tw_cuda_kernels[]; // NOLINT(modernize-avoid-c-arrays)

namespace tilewright::runtime {
namespace cuda {
namespace {

constexpr std::array kernel_names{"copy_samples", "plant_runs", "join_runs", "keep_strong_runs"};
constexpr std::int64_t block_threads = 128;

std::uint64_t word_of(const void *pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}
std::uint64_t word_of(std::int64_t number) {
    return number;
}

/// A thread for each column of each row of each layer.
template <typename... Arguments>
tw_status launch(Call &call, int kernel, const char *purpose, std::array<std::int64_t, 3> size,
                 Arguments... arguments) {
    if (tw_cuda_kernels[0] == '\0') {
        return call.fail(TW_UNSUPPORTED,
                         "%s on CUDA needs a Tilewright that was built with nvcc, and this one was not",
                         purpose);
    }
    const std::array words{word_of(size[0]), word_of(size[1]), word_of(arguments)...};
    const Launch grid{.module = nullptr,
                      .kernel = kernel,
                      .arguments = words.size(),
                      .blocks = {((size[0] * size[1]) + block_threads - 1) / block_threads, 1, size[2]},
                      .threads = block_threads,
                      .shared_bytes = 0};
    return call.queue->launch(grid, kernel_names[kernel], words.data(), tw_cuda_kernels);
}

} // namespace

tw_status copy_samples(Call &call, const Layout &from, const Layout &to) {
    const auto [width, height, channels, batch] = from.extent;
    return launch(call, 0, "an image in place, or in this layout,", {width, height, batch}, channels,
                  from.sample, from.data, from.stride[0], from.stride[1], from.stride[2], from.stride[3],
                  to.data, to.stride[0], to.stride[1], to.stride[2], to.stride[3]);
}

} // namespace cuda

int tw_rt1_cuda_hysteresis(Call *call, const Buffer *strong, const Buffer *weak, const Buffer *edges) {
    constexpr std::int64_t nodes_per_word = 32;
    const std::array size{weak->extent[0], weak->extent[1], weak->batch};
    const std::int64_t nodes = (size[0] * size[1] * nodes_per_word) + 1;
    if (nodes > UINT32_MAX) {
        return call->fail(
            TW_BAD_ARGUMENT,
            "canny on CUDA takes under 2^33 pixels an image, with rows counted in whole 64s; use "
            "the target cpu");
    }
    char *parents = call->queue->allocate(nodes * size[2] * std::int64_t{sizeof(std::uint32_t)});
    if (parents == nullptr) {
        return TW_OUT_OF_MEMORY;
    }
    const auto pass = [&](int kernel, const Buffer &other, std::int64_t per_word) {
        return cuda::launch(*call, kernel, "canny", size, parents, weak->data, weak->stride[1],
                            weak->batch_stride, other.data, other.stride[1] / per_word,
                            other.batch_stride / per_word);
    };
    TW_TRY(pass(1, *strong, 1));
    TW_TRY(pass(2, *strong, 1));
    TW_TRY(pass(3, *edges, sizeof(std::uint64_t)));
    return call->queue->release(parents);
}

} // namespace tilewright::runtime
