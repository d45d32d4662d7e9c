#include "compiler/parallel.h"

#include "runtime/cpu.h"

#include <Halide.h>
#include <future>

namespace tilewright {

void in_parallel(std::size_t count, const std::function<void(std::size_t)> &job) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < count; i = next++) {
            Halide::Internal::run_with_large_stack([&] { job(i); });
        }
    };
    std::vector<std::future<void>> workers(std::min<std::size_t>(runtime::available_cpus(), count));
    std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
    std::ranges::for_each(workers, &std::future<void>::get);
}

} // namespace tilewright
