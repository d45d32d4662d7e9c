#include "cell_spu_backend/emit/flow.h"

#include <algorithm>

namespace tilewright::spu {
namespace {

using enum Op;

struct ImmediateForm {
    Op plain, immediate;
    int size;
};

constexpr auto immediate_forms = std::to_array<ImmediateForm>(
    {{a, ai, 4},         {ah, ahi, 2},     {and_, andi, 4},  {and_, andhi, 2}, {and_, andbi, 1},
     {or_, ori, 4},      {or_, orhi, 2},   {or_, orbi, 1},   {xor_, xori, 4},  {xor_, xorhi, 2},
     {xor_, xorbi, 1},   {ceq, ceqi, 4},   {ceqh, ceqhi, 2}, {ceqb, ceqbi, 1}, {cgt, cgti, 4},
     {cgth, cgthi, 2},   {cgtb, cgtbi, 1}, {clgt, clgti, 4}, {mpy, mpyi, 4},   {clgth, clgthi, 2},
     {clgtb, clgtbi, 1}, {mpyu, mpyui, 4}});

bool commutes(Op op) {
    constexpr std::array commutative{a,   ah,   and_,   or_,  xor_,  ceq, ceqh, ceqb,
                                     mpy, mpyu, mpyhhu, avgb, absdb, fa,  fm,   cg};
    return std::ranges::count(commutative, op) != 0;
}

} // namespace

Quad splat(std::uint64_t bits, int size) {
    Quad bytes{};
    for (int i = 0; i < quad_bytes; ++i) {
        bytes[i] = static_cast<std::uint8_t>(bits >> (8 * (size - 1 - (i % size))));
    }
    return bytes;
}

void Flow::normalise(Node &node) const {
    if (node.kind != Node::Kind::instruction || node.serial != 0) {
        return;
    }
    if (commutes(node.op) && node.in[1] < node.in[0]) {
        std::swap(node.in[0], node.in[1]);
    }
    node.loop = 0;
    for (const Value operand : node.in) {
        if (operand != no_value && depth(operand) > loops[node.loop].depth) {
            node.loop = nodes_[operand].loop;
        }
    }
}

Value Flow::add(Node node) {
    normalise(node);
    const auto [entry, is_new] = known_.try_emplace(node, size());
    if (is_new) {
        nodes_.push_back(node);
    }
    return entry->second;
}

Value Flow::find(Node node) const {
    normalise(node);
    const auto entry = known_.find(node);
    return entry != known_.end() ? entry->second : no_value;
}

Value Flow::constant(const Quad &bytes) {
    return add({.kind = Node::Kind::constant, .bytes = bytes});
}

std::optional<int> Flow::small_splat(Value value, int size) const {
    if (value == no_value || nodes_[value].kind != Node::Kind::constant) {
        return std::nullopt;
    }
    const Quad &bytes = nodes_[value].bytes;
    const int number =
        size == 1 ? bytes[0] : static_cast<std::int16_t>((bytes[size - 2] << 8) | bytes[size - 1]);
    const bool fits = range_of(Immediate::S10).holds(number) && splat(number, size) == bytes;
    return fits ? std::optional(number) : std::nullopt;
}

Value Flow::op(Op op, Value a, Value b, Value c) {
    if (commutes(op) && nodes_[a].kind == Node::Kind::constant) {
        std::swap(a, b);
    }
    for (const auto &[plain, immediate, size] : immediate_forms) {
        if (const auto number = plain == op ? small_splat(b, size) : std::nullopt) {
            return with_immediate(immediate, a, *number);
        }
    }
    return add({.op = op, .in = {a, b, c}});
}

Value Flow::with_immediate(Op op, Value a, int immediate, Op twin) {
    return add({.op = op, .in = {a, no_value, no_value}, .immediate = immediate, .twin = twin});
}

Value Flow::add_words(Value a, Value b) {
    if (small_splat(a, 4) == 0) {
        return b;
    }
    return small_splat(b, 4) == 0 ? a : op(Op::a, a, b);
}

std::pair<Value, int> Flow::within_reach(Value address, int offset) {
    if (range_of(Immediate::Offset).holds(offset)) {
        return {address, offset};
    }
    return {add_words(address, word(offset)), 0};
}

Value Flow::load(Value address, int offset) {
    const auto [base, near] = within_reach(address, offset);
    return with_immediate(lqd, base, near);
}

Value Flow::pinned(Node node) {
    node.loop = open_;
    node.serial = size() + 1;
    const Value value = add(node);
    loops[open_].steps.push_back({.effect = value});
    return value;
}

Value Flow::load_changing(Value address, int offset) {
    const auto [base, near] = within_reach(address, offset);
    return pinned({.op = lqd, .in = {base, no_value, no_value}, .immediate = near});
}

void Flow::store(Value address, int offset, Value value) {
    const auto [base, near] = within_reach(address, offset);
    pinned({.op = stqd, .in = {base, no_value, value}, .immediate = near});
}

int Flow::begin(Value count) {
    const auto number = static_cast<int>(loops.size());
    loops[open_].steps.push_back({.loop = number});
    loops.push_back({.parent = open_, .depth = loops[open_].depth + 1, .count = count});
    return open_ = number;
}

Value Flow::carry_in(int loop, Value first) {
    const Value value = add({.kind = Node::Kind::carried, .loop = loop, .serial = size() + 1});
    loops[loop].carried.push_back({value, first, value});
    return value;
}

void Flow::hand_on(Value carried, Value next) {
    std::ranges::find(loops[nodes_[carried].loop].carried, carried, &Loop::Carried::value)->next = next;
}

Value Flow::counter(Value first, Value step) {
    const Value value = carry(first);
    hand_on(value, add_words(value, step));
    return value;
}

Value Flow::result(Value carried) {
    return add({.kind = Node::Kind::result,
                .in = {carried, no_value, no_value},
                .loop = loops[nodes_[carried].loop].parent});
}

} // namespace tilewright::spu
