#include "cell_spu_backend/planning.h"

#include "cell_spu_backend/emit/legalise.h"
#include "cell_spu_backend/staffing.h"
#include "generators/error.h"
#include "runtime/program.h"
#include "schedules/affine.h"
#include "schedules/inline.h"
#include "schedules/patterns.h"
#include "schedules/work_list.h"

#include <fmt/format.h>

namespace tilewright::spu {
namespace {

using namespace ir;

/// In the units of work_of: past this, a kernel's registers spill.
constexpr double most_body_work = 1500;
/// What a store and its loop cost for each byte, in the same units.
constexpr double store_cost = 3;
/// The bytes of each point that may wait in registers for the rows below.
constexpr double most_carried_bytes = 48;
/// A group is cut until a tile of this size takes no more than this much, which leaves room for code and
/// orders.
constexpr int small_tile_columns = 64;
constexpr int small_tile_words = 2; ///< Where a point is a word of bits.
constexpr int small_tile_rows = 16;
constexpr double most_small_tile_bytes = 96 * 1024;
constexpr double most_group_work = 12000;

bool has_border(const Stage &stage) {
    Contains is_hinted([](const Expr &node) { return Call::as_tag(node) != nullptr; });
    return std::ranges::any_of(stage.definitions,
                               [&](const Definition &definition) { return is_hinted(definition.body()); });
}

/// What a point of a consumer reads of a stage. A kernel keeps the rows of a column in registers.
struct Footprint {
    double columns = 0, rows = 0;
};

Footprint footprint_of(const Definition &reads) {
    std::map<Expr, std::pair<std::int64_t, std::int64_t>, IRGraphDeepCompare> columns;
    for (const Expr &site : reads.values) {
        Exprs at = site.as<Call>()->args;
        const Affine y = Affine::of(at[1]);
        const bool slides = y.sole_factor(axis(1)) == 1 && reads.reduction.empty();
        const std::int64_t row = slides ? y.constant : 0;
        at[1] = slides ? axis(1) : at[1];
        auto &[first, last] = columns.try_emplace(bundle(at), row, row).first->second;
        first = std::min(first, row);
        last = std::max(last, row);
    }
    Footprint result{.columns = static_cast<double>(columns.size())};
    for (const auto &[column, rows] : columns) {
        result.rows += static_cast<double>(rows.second - rows.first);
    }
    return result;
}

/// A border stays a stage of its own, and so does its source: the two then share one buffer, and only the
/// points outside the image are computed.
bool inlines(const Graph &graph, const Stage &stage, const Uses &uses, const Estimates &estimates) {
    const Definition &definition = stage.definitions[0];
    const double work = work_of(definition);
    const double bytes = stage.point_bytes();
    if (has_border(stage)) {
        return false;
    }
    if (work <= bytes) {
        // A copy of an image with interleaved channels is where they are taken apart.
        const Call *source = as_read(definition.values[0]);
        return source == nullptr || graph[source->name].channels < 2 || uses.shifted_reads == 0;
    }
    double evaluations = 0;
    double carried = 0;
    double body = 0;
    for (std::size_t i = 0; i < uses.readers.size(); ++i) {
        const Consumer &consumer = *uses.consumers[i];
        if (has_border(*consumer.stage)) {
            return false;
        }
        for (std::size_t j = 0; j < uses.readers[i].definitions.size(); ++j) {
            const Definition &reads = uses.readers[i].definitions[j];
            const auto [columns, rows] = footprint_of(reads);
            evaluations += columns * estimates.evaluations(reads, consumer.region.definitions[j]);
            carried = std::max(carried, rows * bytes);
            body = std::max(body, columns > 0 ? work_of(consumer.stage->definitions[j]) +
                                                    (work * static_cast<double>(reads.values.size()))
                                              : 0);
        }
    }
    const double reuse = evaluations / estimates.points(uses.needs.at(stage.name));
    return reuse * work <= work + ((store_cost + reuse) * bytes) && carried <= most_carried_bytes &&
           body <= most_body_work;
}

/// The bytes of each stage that a small tile of the group computes or fetches.
std::map<std::string, double> small_tile_bytes(const Plan &plan, const Group &group,
                                               const Estimates &estimates, const Regions &whole) {
    Boxes needs;
    for (const std::string &head : group.heads) {
        Bounds &box = needs[head] = estimates(whole.at(head).stored);
        const int columns = packs_bits(plan.graph[head]) ? small_tile_words : small_tile_columns;
        for (const auto &[d, size] : {std::pair{0, columns}, {1, small_tile_rows}}) {
            // Off the centre and the diagonal, where a flip or a transpose would seem to read nearby.
            const Expr first = box[d].min + ((box[d].max - box[d].min) / (3 + d));
            box[d] = Interval(first, min(first + size - 1, box[d].max));
        }
    }
    const std::vector<const Stage *> stages = plan.stages_of(group);
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
        const Region region = region_of(plan.graph, **stage, estimates(needs[(*stage)->name]));
        needs[(*stage)->name] = region.stored;
        add_needs(plan.graph, **stage, region, needs);
    }
    std::map<std::string, double> bytes;
    for (const auto &[name, box] : needs) {
        bytes[name] = estimates.points(box) * plan.graph[name].point_bytes();
    }
    return bytes;
}

/// The stage that should leave the group, if the group is too large for a local store.
std::optional<std::string> stage_to_cut(const Plan &plan, const Group &group,
                                        const std::map<std::string, double> &bytes,
                                        const Placements &pinned) {
    double total = 0;
    for (const auto &[name, own] : bytes) {
        // What is fetched has two slots.
        total += std::ranges::count(group.stages, name) != 0 ? own : 2 * own;
    }
    // What a schedule has placed gives way only if it is unlikely to fit.
    const bool is_hopeless = total > 1.5 * most_small_tile_bytes;

    double so_far = 0;
    double work = 0;
    std::optional<std::string> choice;
    for (auto name = group.stages.rbegin(); name != group.stages.rend(); ++name) {
        so_far += bytes.at(*name);
        std::ranges::for_each(plan.graph[*name].definitions,
                              [&](const Definition &definition) { work += work_of(definition); });
        const bool may_go = !group.is_head(*name) && (!pinned.contains(*name) || is_hopeless);
        if (may_go && (!choice || bytes.at(*name) > bytes.at(*choice) || work > most_group_work)) {
            choice = *name;
        }
        if (choice && (so_far > most_small_tile_bytes || work > most_group_work)) {
            return choice;
        }
    }
    return total > most_small_tile_bytes ? choice : std::nullopt;
}

/// Adds to `placements` what must be stored whole, and tells whether there was any.
bool cut_groups(const Plan &plan, Placements &placements) {
    const Estimates estimates(plan.graph);
    const Regions whole = estimates.regions_of_call(plan.graph);
    const Placements before = placements;
    for (const Group &group : plan.groups) {
        if (const auto stage =
                stage_to_cut(plan, group, small_tile_bytes(plan, group, estimates, whole), placements)) {
            placements[*stage] = Placement::whole;
        }
    }
    return placements != before;
}

/// A far border is a group of its own, which is tiled in the pieces that each read one place.
void isolate_far_borders(const Plan &plan, Placements &placements) {
    for (const Stage &stage : plan.graph.stages) {
        if (stage.kind == Stage::Kind::computed && reads_far(plan.graph, stage)) {
            placements[stage.name] = Placement::whole;
            for (const std::string &source : stage.read_stages()) {
                placements[source] = Placement::whole;
            }
        }
    }
}

Plan plan_items(const Graph &graph, const Placements &placements) {
    Plan plan = plan_work_list(graph, placements, {.inlines = inlines});
    for (const Stage *stage : plan.stages_of(plan.groups[0])) {
        if (!stage->is_pure_in(1)) {
            throw UsageError(
                fmt::format("over a work list on SPEs, no stage may scan along y, but {} does", stage->name));
        }
    }
    return plan;
}

Plan plan_images(const Graph &graph, Placements placements) {
    const Habits habits{.inlines = inlines, .probe_columns = 4, .probe_rows = 4};
    Plan plan = tilewright::make_plan(graph, placements, habits);
    const Placements before = placements;
    isolate_far_borders(plan, placements);
    for (bool is_stale = placements != before; is_stale || cut_groups(plan, placements); is_stale = false) {
        plan = tilewright::make_plan(graph, placements, habits);
    }
    return plan;
}

} // namespace

bool reads_far(const Graph &graph, const Stage &stage) {
    if (!has_border(stage) || stage.definitions.size() > 1) {
        return false;
    }
    constexpr int side = Estimates::default_side;
    std::map<std::string, Expr> sizes;
    for (const Stage &image : graph.stages) {
        for (int d = 0; d < 2 && image.image >= 0; ++d) {
            sizes[image_field(image, "image", d).as<Variable>()->name] = side;
            sizes[image_field(image, "extent", d).as<Variable>()->name] = side;
        }
    }
    Bounds corner(stage.dimensions);
    std::ranges::fill(corner.bounds, Interval(0, 0));
    corner[0] = corner[1] = Interval(-1, 0);
    Boxes needs;
    add_needs(graph, stage, region_of(graph, stage, corner), needs);
    bool is_far = false;
    for (const auto &[source, box] : needs) {
        for (int d = 0; d < 2; ++d) {
            is_far = is_far || !can_prove(replace(share(extent(box[d])), sizes) < side / 32);
        }
    }
    return is_far && std::ranges::all_of(stage.definitions[0].reads(), [](const Call *call) {
               return std::ranges::none_of(call->args, [](const Expr &at) {
                   return reads_any_stage(at) || (uses(at, axis_name(0)) && uses(at, axis_name(1)));
               });
           });
}

Plan make_plan(const Algorithm &algorithm, Placements placements, const Knobs &knobs) {
    Graph graph = read_graph(algorithm);
    round_to_nearest_for_integers(graph);
    keep_named_stages(graph, knobs.skeleton, placements);
    Plan plan = graph.work_window.empty() ? plan_images(graph, placements) : plan_items(graph, placements);
    // An open count of channels is planes here.
    std::ranges::for_each(plan.graph.stages, [](Stage &stage) { stage.shared_channels = Expr(); });
    return plan;
}

} // namespace tilewright::spu
