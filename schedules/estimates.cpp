#include "schedules/estimates.h"

#include "generators/values.h"
#include "runtime/program.h"

#include <cmath>
#include <fmt/format.h>

namespace tilewright {

using namespace ir;

Estimates::Estimates(const Graph &graph, int width, int height, std::map<std::string, Expr> known)
    : values_(std::move(known)) {
    constexpr int open_channels = 3;
    constexpr int open_scalar = 5;
    for (const Parameter &scalar : graph.scalars) {
        values_.try_emplace(scalar.name(),
                            scalar.estimate().defined()
                                ? cast(scalar.type(), scalar.estimate())
                                : make_const(scalar.type(), scalar.type().is_bool() ? 1 : open_scalar));
    }
    const auto set_size = [&](const Stage &stage) {
        const std::array sides{width, height, stage.channels != 0 ? stage.channels : open_channels};
        for (int d = 0; d < runtime::max_dimensions; ++d) {
            const bool follows = stage.kind == Stage::Kind::output && stage.size[d].defined();
            Expr side = follows ? fold(stage.size[d]) : Expr(sides[d]);
            if (stage.kind == Stage::Kind::input && d < graph.inputs[stage.image].dimensions()) {
                const Expr declared = graph.inputs[stage.image].extent_constraint_estimate(d);
                side = declared.defined() ? declared : side;
            }
            // An output whose size is the caller's is most likely as large as the first input.
            if (stage.kind == Stage::Kind::output && !follows && d < 2 && !graph.inputs.empty()) {
                side = fold(image_field(graph.stages[0], "extent", d));
            }
            values_.try_emplace(fmt::format("{}.min.{}", stage.name, d), 0);
            values_.try_emplace(fmt::format("{}.extent.{}", stage.name, d), side);
            values_.try_emplace(fmt::format("{}.image.{}", stage.name, d), side);
        }
    };
    for (const Stage &stage : graph.stages) {
        if (stage.kind == Stage::Kind::input) {
            set_size(stage);
        }
    }
    for (const auto &[name, value] : graph.uniforms) {
        const Expr folded = fold(value);
        values_[name] = is_const(folded) ? folded : cast(value.type(), open_scalar);
    }
    for (const Stage &stage : graph.stages) {
        if (stage.kind == Stage::Kind::output) {
            set_size(stage);
        }
    }
}

Expr Estimates::fold(const Expr &e) const {
    return simplify(rewrite(replace(e, values_), [](const Expr &node) {
        const auto *call = node.as<Call>();
        return call != nullptr && call->is_strict_float_intrinsic() ? unstrictify_float(call) : node;
    }));
}

double Estimates::operator()(const Expr &e) const {
    return fixed_or(fold(e), HUGE_VAL);
}

Bounds Estimates::operator()(const Bounds &box) const {
    const auto bound = [&](const Expr &e, int unknown) {
        const double value = (*this)(e);
        return Expr(std::abs(value) <= runtime::max_extent ? static_cast<int>(value) : unknown);
    };
    Bounds result;
    for (const Interval &range : box.bounds) {
        result.push_back({bound(range.min, 0), bound(range.max, default_side - 1)});
    }
    return result;
}

double Estimates::points(const Bounds &box) const {
    double count = 1;
    for (const Interval &range : (*this)(box).bounds) {
        count *= std::max((*this)(extent(range)), 1.0);
    }
    return count;
}

double Estimates::evaluations(const Definition &definition, const Bounds &box) const {
    Bounds loops;
    for (int d = 0; d < std::ssize(box); ++d) {
        if (definition.is_pure_in(d)) {
            loops.push_back(box[d]);
        }
    }
    for (const ReductionVariable &variable : definition.reduction) {
        loops.push_back({1, variable.extent});
    }
    return points(loops);
}

Regions Estimates::regions(const Graph &graph, const std::vector<const Stage *> &stages, Boxes needs) const {
    return infer_regions(graph, stages, std::move(needs),
                         [&](const Stage &, const Bounds &box) { return (*this)(box); });
}

Regions Estimates::regions_of_call(const Graph &graph) const {
    return regions(graph, graph.all(), output_boxes(graph));
}

double work_of(const Definition &definition) {
    double bytes = 0;
    // Borders are rare.
    const Expr usual = rewrite(bundle(definition.values), [](const Expr &node) {
        const auto *choice = node.as<Select>();
        return choice != nullptr && Call::as_tag(choice->true_value) != nullptr ? choice->true_value : node;
    });
    walk(usual, [&](const Expr &node) {
        const auto *call = node.as<Call>();
        const bool free = is_const(node) || node.as<Variable>() != nullptr || node.type().is_bool() ||
                          (call != nullptr && (call->is_tag() || call->is_intrinsic(Call::bundle)));
        const bool slow = call != nullptr && (call->is_extern() || call->is_intrinsic(Call::strict_div));
        bytes += free ? 0 : node.type().bytes() * (slow ? 10 : 1);
        return as_read(node) == nullptr;
    });
    return bytes;
}

} // namespace tilewright
