// PTX to OpenCL C, instruction for instruction, so that the very kernels which a GPU would get can run on
// PoCL.
#pragma once

#include <string>
#include <vector>

namespace tilewright::stand_in {

struct Translation {
    /// The kernel `entry(arguments, checks, shared, shared_bytes)`. Each argument is a word; see prelude.cl.
    std::string source;
    std::vector<int> argument_bytes;
};

/// Throws std::runtime_error if there is no such kernel, or at an instruction that it does not know.
Translation translate(const std::string &ptx, const std::string &kernel);

} // namespace tilewright::stand_in
