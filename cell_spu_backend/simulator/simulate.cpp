// The simulator's launcher. Time passes in slices: first the transfers advance, then each SPE in turn.
#include "cell_spu_backend/launch/check.h"
#include "cell_spu_backend/simulator/addresses.h"
#include "cell_spu_backend/simulator/watchdog.h"

#include <algorithm>

namespace tilewright::spu::simulator {
namespace {

/// No command acts within the slice that issues it, so the order of the SPEs in a slice does not matter.
constexpr Cycle slice_cycles = dma_start_cycles;

bool set_up(Machine &machine) {
    tw_spu_job &job = machine.job;
    for (int i = 0; i < job.spes; ++i) {
        if (!add_spe(machine)) {
            return false;
        }
        tw_spe &spe = job.spe[i];
        spe.local_store = first_window + (std::uint64_t{window_bytes} * i);
        spe.signal[0] = spe.local_store + signal_offsets[0];
        spe.signal[1] = spe.local_store + signal_offsets[1];
    }
    if (job.prepare != nullptr) {
        job.prepare(&job);
    }
    for (Spe *spe : machine.spes()) {
        spe->registers[3] = as<Quad>(U64{0, static_cast<std::uint64_t>(spe->index)});
        spe->registers[4] = as<Quad>(U64{0, job.spe[spe->index].argp});
        spe->registers[5] = as<Quad>(U64{0, job.spe[spe->index].envp});
    }
    return check_ranges(machine);
}

bool any_is(const Machine &machine, State state) {
    return std::ranges::any_of(machine.spes(), [&](const Spe *spe) { return spe->state == state; });
}

void run_slice(Machine &machine, Cycle horizon) {
    const Cycle limit = machine.job.cycle_limit;
    advance_transfers(machine, horizon);
    for (Spe *spe : machine.spes()) {
        if (spe->state != State::Stopped && !machine.failed()) {
            run(machine, *spe, horizon);
            if (limit != 0 && spe->state != State::Stopped && horizon > limit) {
                machine.fault(*spe, "still running after the limit of %lu cycles", limit);
            }
        }
    }
}

void run_to_end(Machine &machine) {
    const FloatMode mode(FloatMode::spu);
    Watchdog watchdog;
    for (Cycle horizon = slice_cycles;; horizon += slice_cycles) {
        run_slice(machine, horizon);
        const bool running = any_is(machine, State::Running);
        if (machine.failed() || (!running && !any_is(machine, State::Blocked))) {
            return;
        }
        const Cycle next = running ? horizon : advance_transfers(machine, horizon);
        if (next == never || watchdog.is_livelocked(machine, horizon)) {
            report_deadlock(machine);
            return;
        }
        horizon = next;
    }
}

void report(const Machine &machine) {
    constexpr std::array counters{&tw_spe_stats::cycles,
                                  &tw_spe_stats::instructions,
                                  &tw_spe_stats::dual_issues,
                                  &tw_spe_stats::dependency_stalls,
                                  &tw_spe_stats::branch_miss_cycles,
                                  &tw_spe_stats::dma_stall_cycles,
                                  &tw_spe_stats::signal_stall_cycles,
                                  &tw_spe_stats::dma_bytes,
                                  &tw_spe_stats::dma_commands};
    static_assert(counters.size() * sizeof(std::uint64_t) == sizeof(tw_spe_stats));
    const tw_spu_job &job = machine.job;
    Cycle end = 0;
    for (Spe *spe : machine.spes()) {
        end = std::max(end, spe->cycle);
        machine.record_compute(*spe, spe->cycle);
        spe->stats.cycles = spe->cycle;
        if (job.stats != nullptr) {
            for (const auto counter : counters) {
                job.stats->spe[spe->index].*counter += spe->stats.*counter;
            }
        }
    }
    if (job.stats != nullptr) {
        job.stats->cycles += end;
    }
    if (job.trace != nullptr) {
        job.trace->cycles += end;
    }
}

} // namespace
} // namespace tilewright::spu::simulator

tw_spu_result tw_spu_simulate(tw_spu_job *job) {
    using namespace tilewright::spu::simulator;
    if (const tw_spu_result result = tw_spu_check_job(job); result != TW_SPU_DONE) {
        return result;
    }
    Machine machine(*job);
    if (set_up(machine)) {
        run_to_end(machine);
        report(machine);
    }
    return machine.result;
}
