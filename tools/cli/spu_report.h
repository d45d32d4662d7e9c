// The simulated machine of a `run`, and the files that tell what it did.
#pragma once

#include "cell_spu_backend/host/machine.h"
#include "compiler/files.h"
#include "tools/cli/commands.h"

namespace tilewright::cli {

class SpuReport {
public:
    /// Throws UsageError for an option of SPEs with another target, and Error for a file that cannot be
    /// written.
    explicit SpuReport(const RunOptions &options);

    /// For a context's stream. Null for another target.
    tw_spu_machine *machine() { return options_.target == TW_SPU ? &machine_ : nullptr; }

    /// Of all calls so far.
    void write();

private:
    const RunOptions &options_;
    tw_spu_machine machine_{};
    tw_spu_trace trace_{};
    std::vector<tw_spu_event> events_;
    StagedFiles files_;
    std::filesystem::path stats_file_, trace_file_;
};

} // namespace tilewright::cli
