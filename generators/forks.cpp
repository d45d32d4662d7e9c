#include "generators/forks.h"

#include "generators/values.h"

namespace tilewright {

bool Forks::when(const Expr &condition) {
    if (const auto known = fixed(condition)) {
        return *known != 0;
    }
    const auto same = [&](const Expr &asked) { return Halide::Internal::graph_equal(asked, condition); };
    const std::size_t index = std::ranges::find_if(asked_, same) - asked_.begin();
    if (index >= most_) {
        return false;
    }
    if (index == asked_.size()) {
        asked_.push_back(condition);
        decided_.resize(std::max(decided_.size(), asked_.size()), true);
        guard_ = guard_ && (decided_[index] ? condition : !condition);
    }
    return decided_[index];
}

Expr Forks::among(const Expr &value, std::initializer_list<int> usual) {
    const auto *found = std::ranges::find_if(usual, [&](int candidate) { return when(value == candidate); });
    return found != usual.end() ? Expr(*found) : value;
}

std::optional<Forks> Forks::next() const {
    std::vector<bool> way = decided_;
    while (!way.empty() && !way.back()) {
        way.pop_back();
    }
    if (way.empty()) {
        return std::nullopt;
    }
    way.back() = false;
    return Forks(way, most_);
}

} // namespace tilewright
