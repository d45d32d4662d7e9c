#include "cell_spu_backend/emit/vectors.h"

#include <algorithm>
#include <numeric>

namespace tilewright::spu {
namespace {

/// The control byte with which shufb makes this byte from nothing, or 0.
int control_for(int literal) {
    switch (literal) {
    case 0x00:
        return 0x80;
    case 0xFF:
        return 0xC0;
    case 0x80:
        return 0xE0;
    default:
        return 0;
    }
}

/// Sources merge two at a time, as a tree, and each merge puts its bytes where they belong.
Value merge(Flow &flow, std::vector<Byte> &bytes, std::vector<Value> &sources) {
    for (std::size_t next = 0;; next += 2) {
        const bool is_last = next + 2 >= sources.size();
        const Value first = sources[next];
        const Value second = sources[std::min(next + 1, sources.size() - 1)];
        Quad control{};
        for (int i = 0; i < quad_bytes; ++i) {
            const auto [from, index] = bytes[i];
            if (from == first || from == second) {
                control[i] = index + (from == first ? 0 : quad_bytes);
            } else {
                control[i] = control_for(from == no_value ? index : 0);
            }
        }
        const Value merged = flow.op(Op::shufb, first, second, flow.constant(control));
        if (is_last) {
            return merged;
        }
        for (int i = 0; i < quad_bytes; ++i) {
            bytes[i] = bytes[i].from == first || bytes[i].from == second ? Byte{merged, i} : bytes[i];
        }
        sources.push_back(merged);
    }
}

} // namespace

Vector Vector::of(int size, int lanes, const std::function<Byte(int, int)> &byte) {
    Vector result{.size = size};
    for (int i = 0; i < lanes * size; ++i) {
        result.bytes.push_back(byte(i / size, i % size));
    }
    return result;
}

Vector Vector::lane(int number) const {
    return of(size, 1, [&](int, int byte) { return at(number, byte); });
}

Vector Vector::literal(std::uint64_t bits, int size) {
    const Quad quad = splat(bits, size);
    return of(size, 1, [&](int, int byte) { return Byte{no_value, quad[byte]}; });
}

Vector Vector::within(Value value, int first, int size) {
    return of(size, 1, [&](int, int byte) { return Byte{value, first + byte}; });
}

Vector Vector::as_mask(int new_size) const {
    return of(new_size, lanes(), [&](int lane, int byte) { return at(lane, byte % size); });
}

int Vectors::period(Value value) const {
    const auto found = periods_.find(value);
    return found != periods_.end() ? found->second : quad_bytes;
}

Value Vectors::shuffle(std::vector<Byte> bytes) {
    Quad literals{};
    for (int i = 0; i < quad_bytes; ++i) {
        Byte &byte = bytes[i];
        if (byte.from != no_value && flow[byte.from].kind == Node::Kind::constant) {
            byte = {no_value, flow[byte.from].bytes[byte.index]};
        }
        literals[i] = byte.from == no_value ? byte.index : 0;
    }
    if (std::ranges::count(bytes, no_value, &Byte::from) == quad_bytes) {
        return flow.constant(literals);
    }

    std::vector<Value> sources;
    bool is_in_place = true;
    for (int i = 0; i < quad_bytes; ++i) {
        Byte &byte = bytes[i];
        if (byte.from == no_value && control_for(byte.index) == 0) {
            byte = {flow.constant(literals), i};
        }
        if (byte.from != no_value && std::ranges::count(sources, byte.from) == 0) {
            sources.push_back(byte.from);
        }
        is_in_place = is_in_place && byte.from != no_value && byte.from == sources[0] &&
                      (byte.index - i) % period(byte.from) == 0;
    }
    if (is_in_place) {
        return sources[0];
    }

    return merge(flow, bytes, sources);
}

Value Vectors::shifting_control(Value address) {
    Quad in_order{};
    std::iota(in_order.begin(), in_order.end(), 0);
    const Value low_bits = flow.op(Op::and_, address, flow.word(quad_bytes - 1));
    return flow.add_words(scalar(Vector::within(low_bits, 3, 1)), flow.constant(in_order));
}

std::vector<Value> Vectors::registers(const Vector &vector, int lanes) {
    std::vector<Value> values;
    for (int first = 0; first < lanes * vector.size; first += quad_bytes) {
        std::vector<Byte> bytes;
        for (int i = first; i < first + quad_bytes; ++i) {
            bytes.push_back(vector.at(i / vector.size, i % vector.size));
        }
        values.push_back(shuffle(bytes));
    }
    return values;
}

Vector Vectors::from_registers(const std::vector<Value> &values, int size, int lanes) {
    if (size * lanes < period(values[0])) {
        periods_[values[0]] = size * lanes;
    }
    return Vector::of(size, lanes, [&](int lane, int byte) {
        const int at = (lane * size) + byte;
        return Byte{values[at / quad_bytes], at % quad_bytes};
    });
}

Vector Vectors::each(const std::vector<Vector> &operands,
                     const std::function<Value(const std::vector<Value> &)> &apply) {
    const int lanes = std::ranges::max(operands, {}, &Vector::lanes).lanes();
    std::vector<std::vector<Value>> columns;
    for (const Vector &operand : operands) {
        const std::vector<Value> values = registers(operand, lanes);
        columns.resize(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            columns[i].push_back(values[i]);
        }
    }
    std::vector<Value> results;
    std::ranges::transform(columns, std::back_inserter(results), apply);
    return from_registers(results, operands[0].size, lanes);
}

Vector Vectors::op(Op op, const std::vector<Vector> &operands) {
    return each(operands, [&](std::vector<Value> in) {
        in.resize(3, no_value);
        return flow.op(op, in[0], in[1], in[2]);
    });
}

Vector Vectors::with_immediate(Op op, const Vector &operand, int immediate, Op twin) {
    return each({operand}, [&](const std::vector<Value> &in) {
        return flow.with_immediate(op, in[0], immediate, twin);
    });
}

} // namespace tilewright::spu
