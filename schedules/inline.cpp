#include "schedules/inline.h"

#include "schedules/estimates.h"

namespace tilewright {
namespace {

using namespace ir;

/// Past this much work in one loop body, registers spill and the compiler slows down.
constexpr double max_body_work = 1200;

/// A stencil with more taps than this reads its border from a padded copy.
constexpr std::size_t max_border_sites = 5;
/// What a store costs, in other instructions: its line is seldom in the nearest cache.
constexpr double store_cost = 8;

struct Consumer {
    Stage *stage;
    Region region;
};

/// How a stage is read.
struct Uses {
    std::vector<Consumer *> consumers;
    double evaluations = 0; ///< If it were inlined.
    double largest_body = 0;
    bool wide_stencil = false; ///< Some definition reads it at many places along x.
    bool by_irregular = false;
    Boxes needs;
};

Uses find_uses(const Graph &graph, const Estimates &estimates, const Stage &stage,
               std::list<Consumer> &candidates) {
    Uses uses;
    const double work = work_of(stage.definitions[0]);
    for (Consumer &consumer : candidates) {
        Stage reader = *consumer.stage;
        bool reads_it = false;
        for (std::size_t i = 0; i < reader.definitions.size(); ++i) {
            Definition &definition = reader.definitions[i];
            Exprs sites;
            for (const Call *call : definition.reads()) {
                if (call->name == stage.name) {
                    sites.emplace_back(call);
                    const Expr &column = call->args[0];
                    uses.wide_stencil |= (sites.size() > max_border_sites &&
                                          !graph_equal(column, sites[0].as<Call>()->args[0])) ||
                                         std::ranges::any_of(definition.reduction, [&](const auto &variable) {
                                             return ir::uses(column, variable.var);
                                         });
                }
            }
            if (!sites.empty()) {
                const auto count = static_cast<double>(sites.size());
                uses.evaluations += count * estimates.evaluations(definition, consumer.region.definitions[i]);
                uses.largest_body = std::max(uses.largest_body, work_of(definition) + (count * work));
                reads_it = true;
            }
            definition.values = sites;
        }
        if (reads_it) {
            uses.consumers.push_back(&consumer);
            uses.by_irregular |= reader.kind == Stage::Kind::irregular;
            add_needs(graph, reader, consumer.region, uses.needs);
        }
    }
    return uses;
}

bool has_border_in_x(const Definition &definition) {
    return Contains([](const Expr &node) {
        return Call::as_intrinsic(node, {Call::likely, Call::likely_if_innermost}) != nullptr &&
               ir::uses(node, axis_name(0));
    })(definition.body());
}

bool is_worth_inlining(const Stage &stage, const Uses &uses, double points) {
    const Definition &definition = stage.definitions[0];
    const double bytes = stage.point_bytes();
    const double work = work_of(definition);
    const double reuse = uses.evaluations / points;
    // A border inside a stencil would send a whole kernel's width of columns down the slow path.
    if (uses.wide_stencil && has_border_in_x(definition)) {
        return false;
    }
    const bool is_copy = work <= bytes;
    const double stored = work + (store_cost * bytes) + (reuse * bytes);
    return is_copy || (reuse * work <= stored && uses.largest_body <= max_body_work);
}

void inline_into(Stage &consumer, const Stage &stage) {
    const Expr values = bundle(stage.definitions[0].values);
    for (Definition &definition : consumer.definitions) {
        std::map<Expr, Exprs, IRGraphDeepCompare> expanded;
        Expr body = rewrite(definition.body(), [&](const Expr &node) {
            const Call *call = as_read(node);
            if (call == nullptr || call->name != stage.name) {
                return node;
            }
            const auto [entry, is_new] = expanded.try_emplace(bundle(call->args));
            if (is_new) {
                std::map<std::string, Expr> coordinates;
                for (int d = 0; d < stage.dimensions; ++d) {
                    coordinates[axis_name(d)] = call->args[d];
                }
                entry->second = unbundle(replace(values, coordinates));
            }
            return entry->second[call->value_index];
        });
        definition = definition.with_body(share(tidy_offsets(body)));
    }
}

} // namespace

std::vector<std::string> inline_stages(Graph &graph, const Placements &placements) {
    const Estimates estimates(graph);
    std::list<Consumer> kept;
    std::vector<std::string> inlined;
    std::set<std::string> gone;
    // Consumers come first, so that each stage is judged by how often it is really read.
    for (auto stage = graph.stages.rbegin(); stage != graph.stages.rend(); ++stage) {
        if (stage->is_given()) {
            continue;
        }
        if (stage->kind == Stage::Kind::output) {
            kept.push_back({&*stage, region_of(graph, *stage, estimates(given_box(*stage)))});
            continue;
        }
        Uses uses = find_uses(graph, estimates, *stage, kept);
        if (uses.consumers.empty()) {
            gone.insert(stage->name);
            continue;
        }
        const Bounds needed = estimates(uses.needs[stage->name]);
        const auto choice = placements.find(stage->name);
        if (stage->kind == Stage::Kind::computed && stage->definitions.size() == 1 && !uses.by_irregular &&
            (choice != placements.end() ? choice->second == Placement::inlined
                                        : is_worth_inlining(*stage, uses, estimates.points(needed)))) {
            for (const Consumer *consumer : uses.consumers) {
                inline_into(*consumer->stage, *stage);
            }
            inlined.push_back(stage->name);
            gone.insert(stage->name);
        } else {
            kept.push_back({&*stage, region_of(graph, *stage, needed)});
        }
    }
    std::erase_if(graph.stages, [&](const Stage &stage) { return gone.contains(stage.name); });
    return {inlined.rbegin(), inlined.rend()};
}

} // namespace tilewright
