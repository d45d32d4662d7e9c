// The outside check of our assembler: GNU binutils for spu-elf.
#pragma once

#include "cell_spu_backend/isa/program.h"

#include <gtest/gtest.h>

namespace tilewright::test {

/// False if the build had no source for binutils. Tests skip then.
bool has_spu_binutils();

/// Whether GNU as and ld turn `listing` into the code and constants of `elf`, with the same symbols.
testing::AssertionResult binutils_agrees(const std::string &listing, const std::vector<std::uint8_t> &elf);

inline testing::AssertionResult binutils_agrees(const spu::Program &program) {
    return binutils_agrees(spu::to_listing(program), spu::to_elf(program));
}

} // namespace tilewright::test
