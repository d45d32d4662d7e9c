#include "runtime/cuda/kernels.h"

namespace tilewright::runtime {

int tw_rt2_cuda_hysteresis(Call *call, const Buffer *strong, const Buffer *weak, const Buffer *edges) {
    constexpr std::int64_t nodes_per_word = 32;
    const std::array size{weak->extent[0], weak->extent[1], weak->batch};
    const std::int64_t nodes = (size[0] * size[1] * nodes_per_word) + 1;
    if (nodes >= std::int64_t{1} << 32) {
        return call->fail(
            TW_BAD_ARGUMENT,
            "canny on CUDA takes under 2^33 pixels an image, with rows counted in whole 64s; use "
            "the target cpu");
    }
    char *parents = call->queue->allocate(nodes * size[2] * std::int64_t{sizeof(std::uint32_t)});
    if (parents == nullptr) {
        return TW_OUT_OF_MEMORY;
    }
    const auto pass = [&](cuda::Kernel kernel, const Buffer &other, std::int64_t per_word) {
        return cuda::launch_over(*call, kernel, "canny", size,
                                 {cuda::word_of(parents), cuda::word_of(weak->data), weak->stride[1],
                                  weak->batch_stride, cuda::word_of(other.data), other.stride[1] / per_word,
                                  other.batch_stride / per_word});
    };
    TW_TRY(pass(cuda::Kernel::plant_runs, *strong, 1));
    TW_TRY(pass(cuda::Kernel::join_runs, *strong, 1));
    TW_TRY(pass(cuda::Kernel::keep_strong_runs, *edges, sizeof(std::uint64_t)));
    return call->queue->release(parents);
}

} // namespace tilewright::runtime
