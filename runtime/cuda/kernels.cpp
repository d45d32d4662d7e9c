#include "runtime/cuda/kernels.h"

// The assembler finds the file through its include path. It is empty if the build had no nvcc.
asm(".pushsection .rodata\n"
    "tw_cuda_kernels: .incbin \"kernels.ptx\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char tw_cuda_kernels[]; // NOLINT(modernize-avoid-c-arrays)

namespace tilewright::runtime::cuda {

tw_status launch_over(Call &call, Kernel kernel, const char *purpose, std::array<std::int64_t, 3> size,
                      std::initializer_list<std::int64_t> arguments) {
    constexpr std::array names{"copy_samples", "plant_runs", "join_runs", "keep_strong_runs"};
    constexpr std::int64_t threads = 128;
    if (tw_cuda_kernels[0] == '\0') {
        return call.fail(TW_UNSUPPORTED,
                         "%s on CUDA needs a Tilewright that was built with nvcc, and this one was not",
                         purpose);
    }
    std::array<std::uint64_t, 16> words{};
    const auto *end = std::ranges::copy(arguments, std::copy_n(size.begin(), 2, words.begin())).out;
    const Launch grid{.module = nullptr,
                      .kernel = static_cast<std::int64_t>(kernel),
                      .arguments = end - words.begin(),
                      .blocks = {((size[0] * size[1]) + threads - 1) / threads, 1, size[2]},
                      .threads = threads,
                      .shared_bytes = 0};
    return call.queue->launch(grid, names[grid.kernel], words.data(), tw_cuda_kernels);
}

tw_status copy_samples(Call &call, const Layout &from, const Layout &to) {
    const auto [width, height, channels, batch] = from.extent;
    return launch_over(
        call, Kernel::copy_samples, "an image in place, or in this layout,", {width, height, batch},
        {channels, from.sample, word_of(from.data), from.stride[0], from.stride[1], from.stride[2],
         from.stride[3], word_of(to.data), to.stride[0], to.stride[1], to.stride[2], to.stride[3]});
}

} // namespace tilewright::runtime::cuda
