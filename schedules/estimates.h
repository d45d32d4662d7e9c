// Numbers for a typical call. They steer choices of speed only: no result depends on them.
#pragma once

#include "schedules/regions.h"

namespace tilewright {

class Estimates {
public:
    static constexpr int default_side = 2048;

    /// For inputs of the given size. Halide estimates come first, and a scalar with none is small and odd.
    /// `known` has values by name that come before all others.
    explicit Estimates(const Graph &graph, int width = default_side, int height = default_side,
                       std::map<std::string, Expr> known = {});

    /// Infinite if it depends on more than the call's arguments.
    [[nodiscard]] double operator()(const Expr &e) const;
    /// The same box, in constants.
    [[nodiscard]] Bounds operator()(const Bounds &box) const;
    [[nodiscard]] double points(const Bounds &box) const;

    /// How often a definition is evaluated over `box`.
    [[nodiscard]] double evaluations(const Definition &definition, const Bounds &box) const;

    /// infer_regions, in constants.
    [[nodiscard]] Regions regions(const Graph &graph, const std::vector<const Stage *> &stages,
                                  Boxes needs) const;
    [[nodiscard]] Regions regions_of_call(const Graph &graph) const;

private:
    [[nodiscard]] Expr fold(const Expr &e) const;

    std::map<std::string, Expr> values_;
};

/// The work of one evaluation, as the bytes that vector instructions produce.
double work_of(const Definition &definition);

} // namespace tilewright
