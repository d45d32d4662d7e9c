// The stage graph: a pipeline's Funcs in the one form that all schedulers read. It has definitions and
// bounds, and nothing about operators.
#pragma once

#include "schedules/algorithm.h"
#include "schedules/ir.h"

namespace tilewright {

using Bounds = Halide::Internal::Box;
using Halide::Internal::Interval;

/// The variable for dimension `d` in every definition. Dimension 0 is x, 1 is y and 2 is the channel.
std::string axis_name(int d);
Expr axis(int d);

/// stage(at) = values, over `reduction` where `predicate` holds.
struct Definition {
    ir::Exprs at, values;
    Expr predicate;
    std::vector<Halide::Internal::ReductionVariable> reduction; ///< Innermost first.

    /// Whether each coordinate of dimension `d` is computed on its own.
    [[nodiscard]] bool is_pure_in(int d) const;

    /// All of its Exprs as one, and a copy with those replaced.
    [[nodiscard]] Expr body() const;
    [[nodiscard]] Definition with_body(const Expr &body) const;

    /// Its distinct reads; those of several values of one point count once.
    [[nodiscard]] std::vector<const Halide::Internal::Call *> reads() const;
};

/// `body` for each point of the definition's reduction.
Halide::Internal::Stmt reduction_loops(const Definition &definition, Halide::Internal::Stmt body);

using Definitions = std::vector<Definition>;

struct Stage {
    enum class Kind : std::uint8_t { input, constant, computed, irregular, output };

    /// The same in every process and release: the Func's name, and "#2" and so on for later stages of that
    /// name.
    std::string name;
    std::string func; ///< Halide's own name for it, in this process.
    Kind kind = Kind::computed;
    int dimensions = 2; ///< At least 2: a Func with fewer gets dimensions of extent 1.
    std::vector<Type> types;
    /// The running values of a reduction that was inlined. They follow the others in each definition.
    std::vector<Type> temporaries;
    /// An irregular stage has one that is not run, and only tells what it reads.
    std::vector<Definition> definitions;

    int image = -1;   ///< Input and output: the place among the call's images.
    int channels = 0; ///< Input and output: their fixed count, or 0.
    ir::Exprs
        size; ///< Output: its whole image, where defined. Irregular: what it computes, if it is always whole.
    /// An open count of channels that stay interleaved, with a stride known only at run time.
    Expr shared_channels;
    Halide::Buffer<> data; ///< Constant.

    std::string function; ///< Irregular: see generators/irregular.h.
    std::vector<std::string> sources;
    ir::Exprs scalars;

    [[nodiscard]] bool is_pure_in(int d) const;
    /// Whether every point is computed on its own, even if by a reduction.
    [[nodiscard]] bool is_pure() const;
    /// Of the stored values, and then of the temporaries.
    [[nodiscard]] Type type_of(int value) const;
    [[nodiscard]] int point_bytes() const;
    /// The other stages that it reads.
    [[nodiscard]] std::set<std::string> read_stages() const;
    [[nodiscard]] bool is_given() const { return kind == Kind::input || kind == Kind::constant; }
};

/// What a call must satisfy. `refusal` reports why it does not, and gives the status.
struct Requirement {
    Expr condition, refusal;
};

struct Graph {
    std::vector<Stage> stages; ///< Producers before their consumers.
    std::vector<Halide::Parameter> scalars;
    /// Values that depend on the scalars alone and are computed once. Later ones may use earlier ones.
    ir::Bindings uniforms;
    Expr guard;                   ///< As in Algorithm.
    std::vector<int> work_window; ///< The same.
    std::vector<Requirement> requirements;
    std::vector<Halide::Parameter> inputs;
    Halide::Internal::FuncValueBounds value_bounds; ///< Of the stages whose values serve as coordinates.

    [[nodiscard]] const Stage &operator[](const std::string &name) const;
    [[nodiscard]] std::vector<const Stage *> all() const;
};

/// The variable that holds a field ("min", "extent" or "image") of a call's image.
Expr image_field(const Stage &stage, const char *field, int d);

/// The memory of one of a stage's values.
std::string buffer_name(const Stage &stage, int value = 0);

/// Floats keep the order of operations in which they were written, so that no schedule changes a result.
/// An irregular stage that has a regular equivalent becomes that, if `regular` says so.
Graph read_graph(const Algorithm &algorithm, bool regular = false);

} // namespace tilewright
