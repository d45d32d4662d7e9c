// Where each point of a stage lies in memory.
#pragma once

#include "schedules/plan.h"
#include "schedules/regions.h"

namespace tilewright::x86 {

using Halide::Internal::Stmt;

struct Storage {
    const Stage *stage = nullptr;
    Expr channels; ///< The extent of dimension 2, if that is small and fixed or the plan shares it.
    bool interleaved = false; ///< Whether those channels lie together, inside x.
    ir::Exprs origin;         ///< The point at index 0.
    ir::Exprs steps;          ///< For each dimension, in samples, as i64.
    Expr row_mask;            ///< For a ring of rows: their count, which is a power of two, less one.

    /// Each value of a Tuple has a buffer of its own.
    [[nodiscard]] std::string buffer(int value) const;
    [[nodiscard]] Expr index(const ir::Exprs &at) const;
    [[nodiscard]] Expr load(const ir::Exprs &at, int value) const;
    [[nodiscard]] Stmt store(const Expr &index, int value, const Expr &sample) const;
};

class Memory {
public:
    /// Chooses the order of each stage's samples, and lays out the caller's images and the constants.
    Memory(const Plan &plan, const Regions &regions);

    const Storage &operator[](const std::string &stage) const { return storage_.at(stage); }

    /// Lays out working memory for `box`, or for `ring_rows` rows of it at a time if that is defined.
    /// The code that reads the stage must then be built, and wrapped in what this returns.
    std::function<Stmt(const Stmt &)> allocate(const std::string &stage, const Bounds &box,
                                               const Expr &ring_rows = {});
    /// The same with no gaps, plane after plane, and released at the end. It is on the stack if it fits
    /// `stack_left`.
    std::function<Stmt(const Stmt &)> allocate_densely(const std::string &stage, const Bounds &box,
                                                       std::int64_t &stack_left);
    /// From now on, the coordinates of an image count from `origin`.
    void move(const std::string &image, const ir::Exprs &origin);
    [[nodiscard]] Stmt release(const std::string &stage) const;

    /// How many of the stage's columns lie outside `range` in a typical call.
    [[nodiscard]] double columns_outside(const std::string &stage, const Interval &range) const;

    /// Replaces each read of a stage by a load.
    [[nodiscard]] Expr flatten(const Expr &e) const;

    /// A pointer to a runtime::Buffer of `box`, for an irregular stage.
    [[nodiscard]] Expr describe(const std::string &stage, int value, const Bounds &box) const;

private:
    std::map<std::string, Storage> storage_;
    Estimates estimates_;
    Regions typical_;
};

} // namespace tilewright::x86
