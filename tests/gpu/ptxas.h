#pragma once

#include <cstdio>
#include <string_view>

namespace tilewright::test {

/// Whether NVIDIA's assembler takes the module for an H100, with no warning. It does not optimise.
inline bool assembles(std::string_view ptx) {
    // NOLINTNEXTLINE(bugprone-command-processor)
    std::FILE *pipe = popen("'" TILEWRIGHT_PTXAS "' -arch=sm_90 -O0 --warning-as-error -o /dev/null -", "w");
    const bool written = pipe != nullptr && std::fwrite(ptx.data(), 1, ptx.size(), pipe) == ptx.size();
    return pipe != nullptr && pclose(pipe) == 0 && written;
}

} // namespace tilewright::test
