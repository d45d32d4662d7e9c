// The arithmetic of addresses that the assembler's parts share.
#pragma once

#include "cell_spu_backend/isa/program.h"

namespace tilewright::spu {

/// Where the line after `line` lies, if `line` lies at `address`.
std::int64_t address_after(const Line &line, std::int64_t address);

} // namespace tilewright::spu
