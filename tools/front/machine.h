// Where a command runs, and the files that tell what simulated SPEs did.
#pragma once

#include "cell_spu_backend/host/machine.h"
#include "compiler/files.h"
#include "runtime/abi.h"

namespace tilewright::cli {

struct MachineOptions {
    tw_target target = TW_CPU;
    int threads = 0, device = 0, spes = 0;
    std::filesystem::path stats, trace;
};

class Machine {
public:
    /// Throws UsageError for an option of SPEs with another target, and Error for a file that cannot be
    /// written.
    explicit Machine(const MachineOptions &options);

    [[nodiscard]] tw_context context();

    /// Of all calls so far.
    void write_reports();

private:
    const MachineOptions &options_;
    tw_spu_machine machine_{};
    tw_spu_trace trace_{};
    std::vector<tw_spu_event> events_;
    StagedFiles files_;
    std::filesystem::path stats_file_, trace_file_;
};

/// Throws UsageError if a file that is named among `written` is there twice, or among `read`.
void check_distinct(const std::vector<std::filesystem::path> &read,
                    const std::vector<std::filesystem::path> &written);

} // namespace tilewright::cli
