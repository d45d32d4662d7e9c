#include "schedules/regions.h"

#include "generators/error.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace ir;

constexpr const char *anything = "any.thing";

/// A promise is all that bounds need to know of the coordinate within it, and is far shorter.
Expr promises_only(const Expr &coordinate) {
    return common_subexpression_elimination(replace(coordinate, [](const Expr &node) {
        const Call *promise = Call::as_intrinsic(node, {Call::unsafe_promise_clamped});
        if (promise == nullptr || node.type() != Int(32)) {
            return Expr();
        }
        return unsafe_promise_clamped(int_variable(anything), promises_only(promise->args[1]),
                                      promises_only(promise->args[2]));
    }));
}

/// The bounds of coordinates within one definition.
class Footprints {
public:
    Footprints(const Graph &graph, const Stage &stage, const Definition &definition, const Bounds &box)
        : graph_(graph), stage_(stage), predicate_(definition.predicate) {
        scope_.push(anything, Interval::everything());
        for (int d = 0; d < stage.dimensions; ++d) {
            scope_.push(axis_name(d), box[d]);
        }
        for (const auto &[name, min, extent] : definition.reduction) {
            scope_.push(name, Interval(min, min + extent - 1));
        }
    }

    void add(const std::string &source, const Exprs &at, Bounds &box) {
        box.bounds.resize(at.size(), Interval::nothing());
        for (std::size_t d = 0; d < at.size(); ++d) {
            if (!seen_[{source, d}].insert(at[d]).second) {
                continue;
            }
            const Interval range = range_of(promises_only(at[d]));
            if (!range.is_bounded()) {
                throw UsageError(
                    fmt::format("{} uses {} at a coordinate with no bounds, in dimension {}; clamp it",
                                stage_.name, source, d));
            }
            box[d].include(range);
            box[d] = Interval(simplify(box[d].min), simplify(box[d].max));
        }
    }

private:
    Interval range_of(const Expr &coordinate) {
        // A predicate on the data narrows nothing, which lets all lanes of a vector load.
        if (is_const_one(predicate_) || reads_any_stage(predicate_)) {
            return bounds_of_expr_in_scope(coordinate, scope_, graph_.value_bounds);
        }
        const Stmt guarded = IfThenElse::make(common_subexpression_elimination(predicate_),
                                              Evaluate::make(read(Int(32), anything, {coordinate})));
        const Bounds box = box_required(guarded, anything, scope_, graph_.value_bounds);
        return box[0];
    }

    const Graph &graph_;
    const Stage &stage_;
    Expr predicate_;
    Scope<Interval> scope_;
    std::map<std::pair<std::string, std::size_t>, std::set<Expr, IRGraphDeepCompare>> seen_;
};

} // namespace

Region region_of(const Graph &graph, const Stage &stage, const Bounds &needed) {
    Region region{.definitions = std::vector<Bounds>(stage.definitions.size()), .stored = needed};
    if (stage.kind == Stage::Kind::irregular) {
        for (int d = 0; d < std::ssize(stage.size); ++d) {
            region.stored[d] = Interval(0, stage.size[d] - 1);
        }
    }
    // Each definition must leave what the later ones read and write.
    for (std::size_t i = stage.definitions.size(); i-- > 0;) {
        const Definition &definition = stage.definitions[i];
        region.definitions[i] = region.stored;
        if (i > 0) {
            Footprints footprints(graph, stage, definition, region.definitions[i]);
            footprints.add(stage.name, definition.at, region.stored);
            for (const Call *call : definition.reads()) {
                if (call->name == stage.name) {
                    footprints.add(stage.name, call->args, region.stored);
                }
            }
        }
    }
    return region;
}

void add_needs(const Graph &graph, const Stage &stage, const Region &region, Boxes &needs) {
    for (std::size_t i = 0; i < stage.definitions.size(); ++i) {
        Footprints footprints(graph, stage, stage.definitions[i], region.definitions[i]);
        for (const Call *call : stage.definitions[i].reads()) {
            if (call->name != stage.name) {
                footprints.add(call->name, call->args, needs[call->name]);
            }
        }
    }
}

Bounds given_box(const Stage &stage) {
    Bounds box;
    for (int d = 0; d < stage.dimensions; ++d) {
        if (stage.kind == Stage::Kind::constant) {
            const bool padding = d >= stage.data.dimensions();
            box.push_back(padding ? Interval(0, 0)
                                  : Interval(stage.data.dim(d).min(), stage.data.dim(d).max()));
        } else if (d == 2) {
            box.push_back(
                {0, stage.channels != 0 ? Expr(stage.channels - 1) : image_field(stage, "extent", d) - 1});
        } else {
            const Expr first = image_field(stage, "min", d);
            box.push_back({first, first + image_field(stage, "extent", d) - 1});
        }
    }
    return box;
}

Regions infer_regions(const Graph &graph, const std::vector<const Stage *> &stages, Boxes needs,
                      const std::function<Bounds(const Stage &, const Bounds &)> &settle) {
    Regions regions;
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
        if (const auto needed = needs.find((*stage)->name); needed != needs.end()) {
            const Region &region = regions[needed->first] =
                region_of(graph, **stage, settle(**stage, needed->second));
            add_needs(graph, **stage, region, needs);
        }
    }
    return regions;
}

Bounds name_box(Bindings &bindings, const std::string &prefix, const Bounds &box) {
    Bounds named;
    for (std::size_t d = 0; d < box.size(); ++d) {
        const Expr first = name_it(bindings, fmt::format("{}.{}.first", prefix, d), simplify(box[d].min));
        named.push_back(
            {first, name_it(bindings, fmt::format("{}.{}.last", prefix, d), simplify(box[d].max))});
    }
    return named;
}

Expr fixed_channels(const Bounds &box) {
    const Expr count = box.size() == 3 && is_const_zero(box[2].min) ? simplify(extent(box[2])) : Expr(0);
    return is_interleaved(as_const_int(count).value_or(0)) ? count : Expr();
}

Boxes output_boxes(const Graph &graph) {
    Boxes needs;
    for (const Stage &stage : graph.stages) {
        if (stage.kind == Stage::Kind::output) {
            Bounds &box = needs[stage.name] = given_box(stage);
            for (std::size_t d = 0; d < std::min(graph.work_window.size(), box.size()); ++d) {
                box[d] = Interval(0, graph.work_window[d] - 1);
            }
        }
    }
    return needs;
}

Regions regions_of_call(const Graph &graph, Bindings &bindings) {
    return infer_regions(graph, graph.all(), output_boxes(graph), [&](const Stage &stage, const Bounds &box) {
        return name_box(bindings, stage.name + ".call", box);
    });
}

} // namespace tilewright
