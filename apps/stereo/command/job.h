#pragma once

#include "tilewright/stereo.h"
#include "tools/front/machine.h"

namespace tilewright::stereo {

/// What `tilewright stereo` was asked to do. An empty path is an output that is not wanted.
struct Job {
    std::filesystem::path left, right, heights, confidence, filled, relief;
    tw_stereo_options options{};
    cli::MachineOptions machine;
};

void run(const Job &job);

} // namespace tilewright::stereo
