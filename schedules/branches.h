// Within an item of a work list, a `select` on what is the same for all of its points can be a branch, and a
// stage that only the other side reads need not be computed.
#pragma once

#include "schedules/graph.h"

namespace tilewright {

class Branches {
public:
    using Code = std::function<Halide::Internal::Stmt(const Definitions &)>;
    /// Hands its second argument the value of a condition that reads inputs.
    using Evaluate = std::function<Halide::Internal::Stmt(
        const Expr &, const std::function<Halide::Internal::Stmt(const Expr &)> &)>;

    explicit Branches(const Graph &graph);

    /// Runs `code` for the stage's definitions as they read in this item, unless it has no need of them.
    [[nodiscard]] Halide::Internal::Stmt run(const Stage &stage, const Evaluate &evaluate,
                                             const Code &code) const;

private:
    struct Tree {
        Definitions definitions;
        Expr condition; ///< None in a leaf.
        std::vector<Tree> sides;
    };

    static Tree grow(const Graph &graph, const Definitions &definitions, int &forks_left);
    static Expr reads(const Tree &tree, const std::string &source);

    std::map<std::string, Tree> trees_;
    std::map<std::string, Expr> is_needed_;
};

} // namespace tilewright
