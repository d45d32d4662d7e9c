// The volumes and parameters on which segmentation is compared with ITK.
#pragma once

#include "reference/segment.h"

#include <filesystem>
#include <string>

namespace tilewright::bench {

struct Case {
    std::string name;
    reference::Volume volume;
    reference::Growth growth;
    double least_dice = 0; ///< Against ITK's mask.
};

/// From a folder of public sample volumes.
std::vector<Case> sample_cases(const std::filesystem::path &folder);

} // namespace tilewright::bench
