#pragma once

#include "compiler/program.h"

#include <filesystem>

namespace tilewright {

/// Writes libNAME.a, NAME.h, NAMEConfig.cmake, NAME.pc and any SPU programs, all or none. The header quotes
/// `source`.
void write_library(const Program &program, const std::string &source, const std::filesystem::path &folder);

} // namespace tilewright
