// What the instructions that only compute do.
#pragma once

#include "cell_spu_backend/isa/instructions.h"
#include "cell_spu_backend/simulator/quad.h"

namespace tilewright::spu::simulator {

/// Takes ra; then rb, or the immediate in every lane; then rc, or rt if the instruction reads that.
using Function = Quad (*)(Quad, Quad, Quad);

// Each gives null for an operation of another kind.
Function integer_function(Op op);
Function permute_function(Op op);
Function float_function(Op op);

/// What shufb is on a host without SSSE3.
Quad shuffle_bytes_portably(Quad a, Quad b, Quad control);

/// Makes a Function of a lambda over one, two or three vectors of `Lanes`.
template <typename Lanes, typename Lambda>
Function over(Lambda /*unused*/) {
    return []([[maybe_unused]] Quad a, [[maybe_unused]] Quad b, [[maybe_unused]] Quad c) {
        if constexpr (requires(Lanes x) { Lambda{}(x); }) {
            return as<Quad>(Lambda{}(as<Lanes>(a)));
        } else if constexpr (requires(Lanes x) { Lambda{}(x, x); }) {
            return as<Quad>(Lambda{}(as<Lanes>(a), as<Lanes>(b)));
        } else {
            return as<Quad>(Lambda{}(as<Lanes>(a), as<Lanes>(b), as<Lanes>(c)));
        }
    };
}

/// Sets the host's floating-point mode while it lives, and then restores the mode and the flags.
class FloatMode {
public:
    static constexpr unsigned ieee = 0x1f80;
    /// Truncates, and takes denormals for zero. The functions above need this.
    static constexpr unsigned spu = ieee | 0xe040;

    explicit FloatMode(unsigned mode) : saved_(_mm_getcsr()) { _mm_setcsr(mode); }
    FloatMode(const FloatMode &) = delete;
    FloatMode &operator=(const FloatMode &) = delete;
    ~FloatMode() { _mm_setcsr(saved_); }

private:
    unsigned saved_;
};

} // namespace tilewright::spu::simulator
