// Where a stage has a quicker definition for some values of its open parameters, the pipeline forks: it is
// compiled once for each way, and each call takes the variant that its values lead to.
#pragma once

#include "generators/image.h"

namespace tilewright {

/// The decisions on one way through a pipeline's forks.
class Forks {
public:
    /// Takes `decided` first. After that it answers yes, and from `most` decisions on it answers no.
    explicit Forks(std::vector<bool> decided = {}, std::size_t most = 0)
        : decided_(std::move(decided)), most_(most) {}

    /// Whether the definition for `condition` may be used. The other must be right in every case, since it is
    /// all that remains when there are too many forks.
    bool when(const Expr &condition);

    /// The first of `usual` that `value` may be taken to equal, or else `value`.
    Expr among(const Expr &value, std::initializer_list<int> usual);

    /// What a call must satisfy to come this way.
    [[nodiscard]] const Expr &guard() const { return guard_; }

    /// The way after this one, if any. The last one answers no to everything.
    [[nodiscard]] std::optional<Forks> next() const;

private:
    std::vector<bool> decided_;
    std::size_t most_;
    std::vector<Expr> asked_;
    Expr guard_ = Halide::Internal::const_true();
};

} // namespace tilewright
