// Runs a PTX kernel on an OpenCL device that is the host's own processor.
#pragma once

#include "tests/gpu/stand_in/translate.h"

#include <array>
#include <cstdint>
#include <map>

// NOLINTNEXTLINE(bugprone-reserved-identifier): OpenCL's name.
struct _cl_kernel;

namespace tilewright::stand_in {

/// The start and the size of each allocation that a kernel may touch.
using Allocations = std::map<std::uint64_t, std::size_t>;

struct Grid {
    std::array<std::size_t, 3> blocks;
    std::size_t threads;
    unsigned shared_bytes;
};

/// Its functions throw std::runtime_error, as at a misaligned or stray access.
class Kernel {
public:
    Kernel(const std::string &ptx, const std::string &name);

    [[nodiscard]] std::vector<std::uint64_t> copy_arguments(void *const *pointers) const;
    void run(const Grid &grid, std::vector<std::uint64_t> arguments, const Allocations &allocations) const;

private:
    std::vector<int> argument_bytes_;
    _cl_kernel *kernel_;
};

} // namespace tilewright::stand_in
