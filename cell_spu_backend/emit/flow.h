// A routine as a graph of SPU instructions within counted loops. Equal instructions are one node, and a node
// belongs to the outermost loop in which its operands are known, so common and invariant code never exists.
#pragma once

#include "cell_spu_backend/isa/instructions.h"

#include <map>
#include <optional>
#include <vector>

namespace tilewright::spu {

inline constexpr int quad_bytes = 16;
using Quad = std::array<std::uint8_t, quad_bytes>;

/// The low `size` bytes of `bits` in every lane.
Quad splat(std::uint64_t bits, int size);

/// The number of a node.
using Value = int;
inline constexpr Value no_value = -1;

struct Node {
    enum class Kind : std::uint8_t {
        instruction,
        constant,
        uniform, ///< Quadword `immediate` of the table of uniforms.
        command, ///< The address of the routine's command.
        row,     ///< in[0] + (i + immediate) * in[1] in each word, where a loop over rows has done i rows.
        carried, ///< What one iteration hands to the next.
        result   ///< What in[0] carries once its loop has ended.
    };

    Kind kind = Kind::instruction;
    Op op = Op::nop;
    /// ra, rb and rc. What an instruction reads from rt comes last.
    std::array<Value, 3> in{no_value, no_value, no_value};
    int immediate = 0;
    Quad bytes{};
    Op twin = Op::nop; ///< An operation of the other pipe that does as well here.
    int loop = 0;
    int serial = 0; ///< Not 0 for a node that equals no other. Such an instruction keeps its place.

    auto operator<=>(const Node &) const = default;
};

struct Loop {
    struct Carried {
        Value value, first, next;
    };
    /// An instruction that keeps its place, or else an inner loop.
    struct Step {
        Value effect = no_value;
        int loop = 0;
    };

    int parent = 0, depth = 0;
    Value count = no_value;
    std::vector<Carried> carried;
    std::vector<Step> steps;
};

class Flow {
public:
    std::vector<Loop> loops{1}; ///< The first is the routine itself.

    const Node &operator[](Value value) const { return nodes_[value]; }
    [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
    [[nodiscard]] int depth(Value value) const { return loops[nodes_[value].loop].depth; }

    /// The node that equals `node`, which is added if there is none.
    Value add(Node node);
    [[nodiscard]] Value find(Node node) const;

    Value constant(const Quad &bytes);
    Value word(std::int64_t number) { return constant(splat(number, 4)); }
    /// A constant operand becomes an immediate where the operation has that form.
    Value op(Op op, Value a, Value b = no_value, Value c = no_value);
    Value with_immediate(Op op, Value a, int immediate, Op twin = Op::nop);
    Value add_words(Value a, Value b);

    /// Of memory that the routine does not change.
    Value load(Value address, int offset);
    /// These two stay in order.
    Value load_changing(Value address, int offset);
    void store(Value address, int offset, Value value);

    /// Opens a loop that runs `count` times, which may be 0, and gives its number.
    int begin(Value count);
    void end() { open_ = loops[open_].parent; }
    /// Of the open loop.
    Value carry(Value first) { return carry_in(open_, first); }
    Value carry_in(int loop, Value first);
    void hand_on(Value carried, Value next);
    /// Words that start at `first` and grow by `step` in each iteration of the open loop.
    Value counter(Value first, Value step);
    Value result(Value carried);

private:
    void normalise(Node &node) const;
    Value pinned(Node node);
    [[nodiscard]] std::optional<int> small_splat(Value value, int size) const;
    std::pair<Value, int> within_reach(Value address, int offset);

    std::vector<Node> nodes_;
    std::map<Node, Value> known_;
    int open_ = 0;
};

} // namespace tilewright::spu
