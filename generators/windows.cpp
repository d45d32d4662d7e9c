#include "generators/windows.h"

#include "generators/values.h"

#include <functional>

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

/// Fixed runs up to this length are straight-line code.
constexpr int longest_unrolled = 7;

/// `count` samples of `source`, `step` apart.
struct Pass {
    Func source;
    Expr first, step, count;
};

Func fold_passes(const std::vector<Pass> &passes, int dimension, Fold fold, Type type,
                 const std::string &name) {
    const int outputs = passes[0].source.outputs();
    const auto take = [&](const Pass &pass, const Expr &i, int value) {
        std::vector<Expr> at{x, y, c};
        at[dimension] +=
            Internal::simplify(pass.first) + (Internal::is_const_one(pass.step) ? i : i * pass.step);
        return cast(type, Internal::Call::make(pass.source.function(), at, value));
    };
    const auto is_unrolled = [](const Pass &pass) {
        return fixed_or(pass.count, HUGE_VAL) <= longest_unrolled;
    };

    std::vector<Expr> values(outputs);
    for (int value = 0; value < outputs; ++value) {
        Expr &total = values[value];
        for (const Pass &pass : passes) {
            for (int i = 0; is_unrolled(pass) && i < fixed_or(pass.count, 0); ++i) {
                total = total.defined() ? combine(fold, total, take(pass, i, value)) : take(pass, i, value);
            }
        }
        total = total.defined() ? total : neutral(fold, type);
    }
    Func result(name);
    result(x, y, c) = Tuple(values);
    for (const Pass &pass : passes) {
        if (!is_unrolled(pass)) {
            const RDom r(0, pass.count);
            for (int value = 0; value < outputs; ++value) {
                values[value] = combine(fold, Internal::Call::make(result.function(), {x, y, c}, value),
                                        take(pass, r, value));
            }
            result(x, y, c) = Tuple(values);
        }
    }
    return result;
}

Func fold_in_parts(const Func &source, int dimension, const Run &run, Fold fold, Type part_type, Type type,
                   const std::string &name) {
    if (fixed_or(run.count, HUGE_VAL) <= longest_unrolled) {
        return fold_passes({{source, run.first, 1, run.count}}, dimension, fold, type, name);
    }
    constexpr int medium_length = 4;
    const Expr length = run.is_medium ? medium_length : part_length(run.count);
    const Func parts = fold_passes({{source, 0, 1, length}}, dimension, fold, part_type, name + "_parts");
    const Expr end = run.first + run.count;
    if (fold == Fold::sum) {
        return fold_passes(
            {{parts, run.first, length, run.count / length}, {source, end - 1, -1, run.count % length}},
            dimension, fold, type, name);
    }
    // Taking a sample twice does not change an extreme, so the last part may overlap the one before.
    if (run.is_medium) {
        std::vector<Pass> passes;
        passes.reserve(medium_length);
        for (int i = 0; i < medium_length; ++i) {
            passes.push_back({parts, run.first + min(i * length, run.count - length), 1, 1});
        }
        return fold_passes(passes, dimension, fold, type, name);
    }
    return fold_passes({{parts, run.first, length, (run.count - 1) / length}, {parts, end - length, 1, 1}},
                       dimension, fold, type, name);
}

} // namespace

Expr neutral(Fold fold, Type type) {
    if (fold == Fold::sum) {
        return Internal::make_zero(type);
    }
    return fold == Fold::least ? type.max() : type.min();
}

Expr combine(Fold fold, const Expr &a, const Expr &b) {
    if (fold == Fold::sum) {
        return a + b;
    }
    return fold == Fold::least ? min(a, b) : max(a, b);
}

std::vector<RowChunks> row_chunks(const Expr &height) {
    if (const double known = fixed_or(height, HUGE_VAL); known <= longest_unrolled) {
        return {{static_cast<int>(known), 0, 1}};
    }
    constexpr int rows = 4;
    return {{rows, 0, height / rows}, {1, height / rows * rows, height % rows}};
}

Expr part_length(const Expr &count) {
    if (const auto known = fixed(count)) {
        return static_cast<int>(std::lround(std::sqrt(*known)));
    }
    return max(cast<int>(sqrt(cast<float>(count)) + 0.5F), 1);
}

Func fold_columns(const Func &source, const Run &run, Fold fold, Type part_type, Type type,
                  const std::string &name) {
    return fold_in_parts(source, 0, run, fold, part_type, type, name);
}

Func fold_rows(const Func &source, const Run &run, Fold fold, Type type, const std::string &name) {
    // A scheduler that slides down the rows makes this a running sum, which is exact for integers alone.
    if (fold == Fold::sum && !type.is_float()) {
        return fold_passes({{source, run.first, 1, run.count}}, 1, fold, type, name);
    }
    return fold_in_parts(source, 1, run, fold, type, type, name);
}

} // namespace tilewright
