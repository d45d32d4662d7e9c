// Checks and times compiled candidates. Each function runs them in a child process. Nothing here needs the
// compiler.
#pragma once

#include "tools/autotune/child.h"
#include "tools/autotune/job.h"

namespace tilewright::tune {

/// An object that compile_executable made.
struct Compiled {
    std::string object;
    int clocks = 0; ///< How many it adds to, after its scalars; see x86::Knobs.
};

struct Outcome {
    std::string failure;
    /// In seconds or, on the SPU, in simulated cycles. The reference's is from calls between the candidate's.
    double time = 0, reference_time = 0;
    std::vector<double> clocks; ///< Of one call, in the processor's ticks.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, failure, time, reference_time, clocks)

/// Of this machine's processor.
std::string processor_name();

class Trials {
public:
    /// Throws Error if `reference`, which is the default schedule's, fails on the job.
    Trials(const Job &job, Compiled reference);

    /// Times the candidate, if it gives the reference's bytes at the job's size and at awkward ones, and
    /// writes nothing else.
    [[nodiscard]] Outcome attempt(const Compiled &candidate);

    /// Calls the reference and each finalist in turn, for about `seconds`. Gives the reference's typical time
    /// and then each one's, from its ratios to the reference within each round.
    [[nodiscard]] std::vector<double> compare(const std::vector<Compiled> &finalists, double seconds) const;

    [[nodiscard]] double reference_time() const { return reference_time_; }
    /// What the reference's checks and timing took, on the wall clock.
    [[nodiscard]] double usual_seconds() const { return usual_seconds_; }

private:
    const Job &job_;
    Compiled reference_;
    std::vector<std::string> expected_; ///< For each call, a digest of its outputs, or why it was refused.
    double reference_time_ = 0;
    double usual_seconds_ = 0;
};

} // namespace tilewright::tune
