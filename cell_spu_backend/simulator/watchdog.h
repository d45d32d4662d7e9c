// Finds jobs that can never end.
#pragma once

#include "cell_spu_backend/simulator/machine.h"

namespace tilewright::spu::simulator {

/// Fails with what each SPE that has not stopped is doing.
void report_deadlock(Machine &machine);

/// Finds SPEs that poll for ever: no byte and no signal changes, and each SPE keeps coming back to the same
/// instruction with the same registers.
class Watchdog {
public:
    /// To be asked whenever all SPEs have reached the cycle `now`.
    bool is_livelocked(Machine &machine, Cycle now);

private:
    void remember(const Machine &machine, Cycle now);
    void start_round(Cycle now);

    static constexpr Cycle least_patience = 1 << 16;
    /// A loop may be waiting for a transfer that changes nothing, so each round first lets transfers finish.
    static constexpr int rounds_needed = 4;

    Cycle patience_ = least_patience; ///< Doubles, so that a loop of any length is found.
    Cycle deadline_ = least_patience;
    bool watching_ = false;
    int rounds_ = 0;
    Cycle round_started_ = 0;
    std::uint32_t returned_ = 0; ///< The SPEs that have come back in this round.
};

} // namespace tilewright::spu::simulator
