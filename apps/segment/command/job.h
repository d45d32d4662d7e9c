// One run of the command, from its files to its report.
#pragma once

#include "tilewright/segment.h"
#include "tools/front/machine.h"

namespace tilewright::segment {

struct Job {
    std::filesystem::path volume, start, mask, level_set, preview;
    std::string series;
    std::vector<std::string> seeds; ///< As typed.
    tw_segment_options options = tw_segment_defaults(0, 0);
    cli::MachineOptions machine;
};

void run(const Job &job);

} // namespace tilewright::segment
