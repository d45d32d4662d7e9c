// The kernels of one routine, and the host code that launches them.
#pragma once

#include "schedules/gpu/memory.h"

namespace tilewright::gpu {

/// What a kernel's body may use, beside the host's variables and those of memory.h.
inline constexpr const char *thread_number = "block.thread";
Expr block_index(int d);
Stmt barrier();

/// Takes a number that is not negative apart, from its lowest digit up.
class Digits {
public:
    Digits(const Expr &number, ir::Bindings &bindings);

    /// As an i32. `base` must be positive.
    Expr next(const Expr &base);
    [[nodiscard]] Expr rest() const;

private:
    Expr rest_;
    ir::Bindings &bindings_;
};

struct Kernel {
    Stmt body;
    std::vector<Halide::Internal::DeviceArgument> arguments;
};

struct Grid {
    ir::Exprs blocks; ///< In x, y and z.
    int threads;
    Expr shared_bytes;
};

class Kernels {
public:
    /// The routine's variable for the packed PTX of them all.
    static constexpr const char *module = "kernels.module";

    /// Adds a kernel, whose arguments are the host's variables that `body` uses, and gives the host's code.
    Stmt launch(const Stmt &body, const Grid &grid);

    [[nodiscard]] const std::vector<Kernel> &all() const { return kernels_; }

private:
    std::vector<Kernel> kernels_;
};

} // namespace tilewright::gpu
