// A candidate loaded into this process, and the job's calls of it.
#pragma once

#include "cell_spu_backend/host/machine.h"
#include "compiler/loader.h"
#include "runtime/cuda/queue.h"
#include "tools/autotune/trial.h"

#include <optional>

namespace tilewright::tune {

/// The job's images, where the target wants them.
class Workspace {
public:
    explicit Workspace(const Job &work);

    const Job &job;
    std::vector<tw_view> views; ///< The inputs, then the outputs.

    /// Until the device has done all that it was given.
    void wait();

private:
    std::vector<std::string> memories_;
    tw_context context_{};
    runtime::Call call_{context_, "tune"};
    std::optional<runtime::cuda::Queue> queue_;
};

class Loaded {
public:
    Loaded(const Job &job, const Compiled &compiled);

    /// One timed call, or for a device a few. This throws Error if it fails.
    double time(Workspace &workspace);
    /// Those of the last such call.
    [[nodiscard]] std::vector<double> clocks() const;

    /// A description of each call on which candidates are checked, and what it gave.
    std::vector<std::pair<std::string, std::string>> results();

    /// The outputs of the job's own call.
    std::vector<std::string> outputs();

private:
    tw_status invoke(runtime::Request request, std::vector<tw_view> &views);
    std::string result_of(std::vector<tw_view> views);

    const Job &job_;
    LoadedObject object_;
    tw_status (*invoke_)(tw_context *, runtime::Request, tw_view *const *, const double *);
    std::vector<double> scalars_;
    tw_context context_{};
    tw_spu_machine machine_{};
};

} // namespace tilewright::tune
