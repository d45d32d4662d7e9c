#include "schedules/inline.h"

#include "schedules/patterns.h"

namespace tilewright {
namespace {

using namespace ir;

/// Past this much work in one loop body, registers spill and the compiler slows down.
constexpr double max_body_work = 1200;

/// A border is inlined only if the columns that meet it, which scalar code computes, make this few reads in a
/// row, and if that code is no more than this many instructions.
constexpr double max_border_reads = 24;
constexpr double max_border_work = 45;
/// What a store costs, in other instructions: its line is seldom in the nearest cache.
constexpr double store_cost = 8;

/// How many of these reads each point pays for, when tiles of a few rows share those that differ only in the
/// row.
double per_point(const Exprs &sites) {
    constexpr double tile_rows = 4;
    std::set<Expr, IRGraphDeepCompare> columns;
    for (const Expr &site : sites) {
        Exprs at = site.as<Call>()->args;
        at[1] = reads_any_stage(at[1]) ? at[1] : 0;
        columns.insert(bundle(at));
    }
    return static_cast<double>(columns.size()) +
           (static_cast<double>(sites.size() - columns.size()) / tile_rows);
}

double scalar_work_of(const Definition &definition) {
    double instructions = 0;
    walk(bundle(definition.values), [&](const Expr &node) {
        const bool compares = node.as<Min>() != nullptr || node.as<Max>() != nullptr;
        instructions += is_const(node) ? 0 : 1 + (2 * static_cast<int>(compares));
        return as_read(node) == nullptr;
    });
    return instructions;
}

double shifted_reads(const Definition &definition, const Exprs &sites) {
    const auto column = [](const Expr &site) { return site.as<Call>()->args[0]; };
    const bool reduces = std::ranges::any_of(definition.reduction, [&](const ReductionVariable &variable) {
        return std::ranges::any_of(sites, [&](const Expr &site) { return uses(column(site), variable.var); });
    });
    const bool differ = std::ranges::any_of(
        sites, [&](const Expr &site) { return !graph_equal(column(site), column(sites[0])); });
    if (reduces) {
        return HUGE_VAL;
    }
    return differ ? static_cast<double>(sites.size()) : 0;
}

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
                }
            }
            if (!sites.empty()) {
                const auto count = static_cast<double>(sites.size());
                uses.evaluations +=
                    per_point(sites) * estimates.evaluations(definition, consumer.region.definitions[i]);
                uses.largest_body = std::max(uses.largest_body, work_of(definition) + (count * work));
                if (const double reads = shifted_reads(definition, sites); reads > uses.shifted_reads) {
                    uses.shifted_reads = reads;
                    uses.stencil_work = scalar_work_of(definition);
                }
                reads_it = true;
            }
            definition.values = sites;
        }
        if (reads_it) {
            uses.consumers.push_back(&consumer);
            uses.by_irregular |= reader.kind == Stage::Kind::irregular;
            add_needs(graph, reader, consumer.region, uses.needs);
            uses.readers.push_back(std::move(reader));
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

/// Whether all that the stage reads is an input, or a plain copy of one.
bool reads_only_inputs(const Graph &graph, const Stage &stage) {
    return std::ranges::all_of(stage.definitions[0].reads(), [&](const Call *call) {
        const Stage &source = graph[call->name];
        return source.is_given() ||
               (source.kind == Stage::Kind::computed && source.definitions.size() == 1 &&
                as_read(source.definitions[0].values[0]) != nullptr && reads_only_inputs(graph, source));
    });
}

/// The further work of a stencil's loads: in all of its columns but one, a vector spans two cache lines.
double split_loads(const Definition &definition) {
    std::set<Expr, IRGraphDeepCompare> columns;
    double bytes = 0;
    for (const Call *call : definition.reads()) {
        bytes += columns.insert(call->args[0]).second && columns.size() > 1 ? call->type.bytes() : 0;
    }
    return bytes;
}

bool is_worth_inlining(const Graph &graph, const Stage &stage, const Uses &uses, const Estimates &estimates) {
    const Bounds needed = estimates(uses.needs.at(stage.name));
    const Definition &definition = stage.definitions[0];
    const double bytes = stage.point_bytes();
    const double work = work_of(definition) + split_loads(definition);
    const double reuse = uses.evaluations / estimates.points(needed);
    const double border_columns = 2 * std::max(-estimates(needed[0].min), 1.0);
    // Around a computed stage, a border costs no copy: that stage is inlined into it.
    if (uses.shifted_reads > 0 && has_border_in_x(definition) &&
        (!reads_only_inputs(graph, stage) || border_columns * uses.shifted_reads > max_border_reads ||
         uses.stencil_work > max_border_work)) {
        return false;
    }
    const bool is_copy = work_of(definition) <= bytes;
    const double stored = work + (store_cost * bytes) + (reuse * bytes);
    return is_copy || (reuse * work <= stored && uses.largest_body <= max_body_work);
}

std::map<std::string, Expr> coordinates_of(const Call &site) {
    std::map<std::string, Expr> coordinates;
    for (int d = 0; d < std::ssize(site.args); ++d) {
        coordinates[axis_name(d)] = site.args[d];
    }
    return coordinates;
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
                entry->second = unbundle(replace(values, coordinates_of(*call)));
            }
            return entry->second[call->value_index];
        });
        definition = definition.with_body(share(tidy_offsets(body)));
    }
}

/// A reduction can move into a consumer that reads it once, and finish in registers there.
bool can_absorb(const Stage &consumer, const Stage &reduction) {
    return reduction.kind == Stage::Kind::computed && reduction.is_pure() && !as_running_sum(reduction) &&
           consumer.kind != Stage::Kind::irregular && consumer.definitions.size() == 1 &&
           std::ranges::count(consumer.definitions[0].reads(), reduction.name, &Call::name) == 1;
}

void absorb(Stage &consumer, const Stage &reduction) {
    const auto own = static_cast<int>(consumer.types.size());
    const Exprs at = consumer.definitions[0].at;
    const auto reads = consumer.definitions[0].reads();
    const auto site = coordinates_of(**std::ranges::find(reads, reduction.name, &Call::name));
    const auto as_temporaries = [&](const Definition &definition) {
        Definition moved = definition.with_body(share(rewrite(definition.body(), [&](const Expr &node) {
            const Call *call = as_read(node);
            return call != nullptr && call->name == reduction.name
                       ? read(call->type, consumer.name, at, own + call->value_index)
                       : node;
        })));
        moved.at = at;
        return moved;
    };
    consumer.temporaries = reduction.types;
    Definition last = as_temporaries(consumer.definitions[0]);
    std::ranges::transform(reduction.types, std::back_inserter(last.values),
                           [](Type type) { return make_zero(type); });
    consumer.definitions.clear();
    for (const Definition &definition : reduction.definitions) {
        Exprs &values =
            consumer.definitions
                .emplace_back(as_temporaries(definition.with_body(replace(definition.body(), site))))
                .values;
        std::ranges::transform(consumer.types, std::inserter(values, values.begin()),
                               [](Type type) { return make_zero(type); });
    }
    consumer.definitions.push_back(last);
}

} // namespace

std::vector<std::string> inline_stages(Graph &graph, const Placements &placements, const Habits &habits) {
    const auto inlines = habits.inlines != nullptr ? habits.inlines : is_worth_inlining;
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
            kept.push_back(
                {&*stage, region_of(graph, *stage, estimates(output_boxes(graph).at(stage->name)))});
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
                                        : inlines(graph, *stage, uses, estimates))) {
            for (const Consumer *consumer : uses.consumers) {
                inline_into(*consumer->stage, *stage);
            }
            inlined.push_back(stage->name);
            gone.insert(stage->name);
        } else if (Consumer &consumer = *uses.consumers[0];
                   stage->definitions.size() > 1 && uses.consumers.size() == 1 &&
                   uses.evaluations <= estimates.points(needed) && can_absorb(*consumer.stage, *stage) &&
                   (choice == placements.end() || choice->second == Placement::inlined)) {
            absorb(*consumer.stage, *stage);
            consumer.region = region_of(graph, *consumer.stage, consumer.region.stored);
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
