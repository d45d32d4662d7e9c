#include "bench/timing.h"

#include <algorithm>
#include <benchmark/benchmark.h>
#include <cmath>
#include <thread>

namespace tilewright::bench {
namespace {

class BestRun : public benchmark::BenchmarkReporter {
public:
    double seconds = HUGE_VAL;

    bool ReportContext(const Context & /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            if (run.run_type == Run::RT_Iteration) {
                seconds = std::min(seconds, run.real_accumulated_time / static_cast<double>(run.iterations));
            }
        }
    }
};

} // namespace

double time_of(const std::function<void()> &job) {
    constexpr int runs = 7;
    constexpr double seconds_per_run = 0.004;
    // The other side's workers spin for a while after their last job, and would take a core from this one.
    std::this_thread::sleep_for(std::chrono::milliseconds(15));
    job();
    benchmark::ClearRegisteredBenchmarks();
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it.
    benchmark::RegisterBenchmark("job",
                                 [&](benchmark::State &state) {
                                     while (state.KeepRunning()) {
                                         job();
                                     }
                                 })
        ->MinTime(seconds_per_run)
        ->Repetitions(runs)
        ->UseRealTime();
    BestRun best;
    benchmark::RunSpecifiedBenchmarks(&best);
    return best.seconds;
}

} // namespace tilewright::bench
