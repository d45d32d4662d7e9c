#include "cell_spu_backend/staffing.h"

#include "generators/error.h"

#include <fmt/format.h>

namespace tilewright::spu {
namespace {

/// Gives each stage that has no segment that of its earliest consumer, or else the last.
void place_unnamed(const std::vector<const Stage *> &stages, int last, std::map<std::string, int> &segments) {
    // With the named stage that it comes from.
    std::map<std::string, std::pair<int, std::string>> earliest;
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
        const std::string &name = (*stage)->name;
        const auto [latest, consumer] = earliest.try_emplace(name, last, name).first->second;
        const auto [entry, is_unnamed] = segments.try_emplace(name, latest);
        if (entry->second > latest) {
            throw UsageError(fmt::format("the skeleton has {0} before {1}, which it needs; put {1} first",
                                         consumer, name));
        }
        const std::pair own{entry->second, is_unnamed ? consumer : name};
        for (const std::string &source : (*stage)->read_stages()) {
            auto &first = earliest.try_emplace(source, own).first->second;
            first = std::min(first, own);
        }
    }
}

} // namespace

void keep_named_stages(const Graph &graph, const Skeleton &skeleton, Placements &placements) {
    const Teams teams = flatten(skeleton);
    const int last = static_cast<int>(teams.segments.size()) - 1;
    std::map<std::string, int> segments;
    for (const Stage &stage : graph.stages) {
        for (int segment = 0; segment <= last; ++segment) {
            if (std::ranges::count(teams.segments[segment].stages, stage.name) == 0) {
                continue;
            }
            if (stage.is_given() || stage.kind == Stage::Kind::irregular) {
                throw UsageError(
                    fmt::format("the skeleton has {}, which no SPE computes; leave it out", stage.name));
            }
            segments[stage.name] = segment;
            if (segment < last) {
                placements[stage.name] = std::max(placements[stage.name], Placement::fused);
            }
        }
    }
    place_unnamed(graph.all(), last, segments);
}

Staffing staff(const Plan &plan, const Group &group, const Skeleton &skeleton) {
    const Teams teams = flatten(skeleton);
    Staffing staffing{.teams = teams.count};
    const auto is_inlined = [&](const std::string &stage) {
        return std::ranges::count(plan.inlined, stage) != 0;
    };
    const auto is_named = [&](const std::string &stage) { return staffing.segments.contains(stage); };
    for (const auto &[stages, workers] : teams.segments) {
        // Only the last seq can be empty or have inlined stages, and then it takes the heads.
        const bool takes_rest = (stages.empty() || std::ranges::any_of(stages, is_inlined)) &&
                                !std::ranges::all_of(group.heads, is_named) &&
                                (!staffing.workers.empty() || teams.segments.size() == 1 ||
                                 plan.graph[group.heads[0]].kind == Stage::Kind::output);
        const std::size_t before = staffing.segments.size();
        for (const std::string &stage : stages) {
            if (std::ranges::count(group.stages, stage) != 0) {
                staffing.segments[stage] = static_cast<int>(staffing.workers.size());
            }
        }
        if (takes_rest || staffing.segments.size() > before) {
            staffing.workers.push_back(workers);
        }
    }
    if (staffing.workers.empty()) {
        staffing = {.teams = 0, .workers = {1}};
    }
    place_unnamed(plan.stages_of(group), static_cast<int>(staffing.workers.size()) - 1, staffing.segments);
    return staffing;
}

} // namespace tilewright::spu
