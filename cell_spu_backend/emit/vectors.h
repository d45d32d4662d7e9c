// Vectors of any length, as lists of bytes that lie in registers. Widening, narrowing, unaligned and strided
// loads and interleaving only rearrange such a list, and cost one round of shuffles when arithmetic needs it.
#pragma once

#include "cell_spu_backend/emit/flow.h"

#include <functional>

namespace tilewright::spu {

struct Byte {
    Value from = no_value; ///< With none, `index` is the byte itself.
    int index = 0;

    bool operator==(const Byte &) const = default;
};

/// A vector of one lane is a scalar, and stands for any number of equal lanes. A condition is a mask.
struct Vector {
    int size = 4; ///< The bytes in a lane, the most significant first.
    std::vector<Byte> bytes;

    [[nodiscard]] int lanes() const { return static_cast<int>(bytes.size()) / size; }
    [[nodiscard]] Byte at(int lane, int byte) const { return bytes[(lane % lanes() * size) + byte]; }
    [[nodiscard]] Vector lane(int number) const;

    static Vector of(int size, int lanes, const std::function<Byte(int lane, int byte)> &byte);
    static Vector literal(std::uint64_t bits, int size);
    /// `size` bytes of a register, from `first`.
    static Vector within(Value value, int first, int size);
    /// A mask with lanes of another size.
    [[nodiscard]] Vector as_mask(int new_size) const;
};

class Vectors {
public:
    explicit Vectors(Flow &routine) : flow(routine) {}

    Flow &flow;

    /// The lanes in order. Where they do not fill a register, they repeat.
    std::vector<Value> registers(const Vector &vector, int lanes);
    Value scalar(const Vector &vector) { return registers(vector, 1)[0]; }
    /// The inverse.
    Vector from_registers(const std::vector<Value> &values, int size, int lanes);
    Vector from_scalar(Value value, int size = 4) { return from_registers({value}, size, 1); }

    /// Applies an operation on lanes to each register. The operands have lanes of one size.
    Vector each(const std::vector<Vector> &operands,
                const std::function<Value(const std::vector<Value> &)> &apply);
    Vector op(Op op, const std::vector<Vector> &operands);
    Vector with_immediate(Op op, const Vector &operand, int immediate, Op twin = Op::nop);

    /// One register with these bytes.
    Value shuffle(std::vector<Byte> bytes);
    /// The control with which shufb takes the 16 bytes at `address` from the two quadwords that hold them.
    Value shifting_control(Value address);

private:
    [[nodiscard]] int period(Value value) const;

    std::map<Value, int> periods_; ///< Of the registers whose bytes repeat.
};

} // namespace tilewright::spu
