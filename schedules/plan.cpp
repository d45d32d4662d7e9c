#include "schedules/plan.h"

#include "schedules/inline.h"
#include "schedules/patterns.h"

namespace tilewright {
namespace {

using namespace ir;

constexpr int probes = 3;
/// A stage is fused if the tiles together compute no more than this multiple of it.
constexpr double max_redundancy = 1.75;

Bounds probe_tile(Bounds box, int probe, const Habits &habits) {
    for (const auto &[d, parts] : {std::pair{0, habits.probe_columns}, {1, habits.probe_rows}}) {
        const Expr size = (extent(box[d]) + parts - 1) / parts;
        const Expr first = box[d].min + ((extent(box[d]) - size) * probe / (probes - 1));
        box[d] = Interval(first, first + size - 1);
    }
    return box;
}

bool same_size(const Stage &a, const Stage &b) {
    return std::ranges::all_of(std::array{0, 1}, [&](int d) {
        return a.size[d].defined() && b.size[d].defined() && graph_equal(a.size[d], b.size[d]);
    });
}

/// Builds the groups from the outputs backwards.
class Grouper {
public:
    Grouper(const Graph &graph, const Placements &placements, const Habits &habits)
        : graph_(graph), placements_(placements), habits_(habits), estimates_(graph),
          whole_(estimates_.regions_of_call(graph)) {}

    std::vector<Group> run() {
        for (auto stage = graph_.stages.rbegin(); stage != graph_.stages.rend(); ++stage) {
            if (stage->kind == Stage::Kind::output) {
                add_head(*stage);
            }
        }
        for (auto stage = graph_.stages.rbegin(); stage != graph_.stages.rend(); ++stage) {
            if (stage->is_given() || stage->kind == Stage::Kind::output) {
                continue;
            }
            const std::set<Draft *> &readers = readers_[stage->name];
            if (readers.size() == 1 && can_join(*stage, **readers.begin())) {
                add(*stage, **readers.begin());
            } else {
                add_head(*stage);
            }
        }
        std::vector<Group> groups;
        for (auto draft = drafts_.rbegin(); draft != drafts_.rend(); ++draft) {
            std::ranges::reverse(draft->group.stages);
            std::ranges::reverse(draft->group.heads);
            groups.push_back(draft->group);
        }
        return groups;
    }

private:
    struct Draft {
        Group group;
        std::array<Boxes, probes> needs; ///< Of each probe tile.
    };

    void add_head(const Stage &stage) {
        auto draft = std::ranges::find_if(drafts_, [&](const Draft &other) {
            return stage.kind == Stage::Kind::output && same_size(stage, graph_[other.group.heads[0]]);
        });
        if (draft == drafts_.end()) {
            draft = drafts_.emplace(drafts_.end());
        }
        draft->group.heads.push_back(stage.name);
        for (int probe = 0; probe < probes; ++probe) {
            draft->needs[probe][stage.name] = probe_tile(whole_.at(stage.name).stored, probe, habits_);
        }
        add(stage, *draft);
    }

    void add(const Stage &stage, Draft &draft) {
        draft.group.stages.push_back(stage.name);
        for (Boxes &needs : draft.needs) {
            add_needs(graph_, stage, region_of(graph_, stage, estimates_(needs[stage.name])), needs);
        }
        for (const std::string &source : stage.read_stages()) {
            readers_[source].insert(&draft);
        }
    }

    bool can_join(const Stage &stage, Draft &draft) const {
        const Stage &head = graph_[draft.group.heads[0]];
        if (stage.kind != Stage::Kind::computed || head.kind == Stage::Kind::irregular ||
            !stage.is_pure_in(1) || !head.is_pure_in(1) ||
            (!habits_.fuses_scans && !(stage.is_pure() && head.is_pure()))) {
            return false;
        }
        if (const auto choice = placements_.find(stage.name); choice != placements_.end()) {
            return choice->second != Placement::whole;
        }
        const double share =
            estimates_.points(whole_.at(stage.name).stored) / (habits_.probe_columns * habits_.probe_rows);
        return draft.group.stages.size() < habits_.max_group_stages &&
               std::ranges::all_of(
                   draft.needs,
                   [&](Boxes &needs) {
                       const Region tile = region_of(graph_, stage, estimates_(needs[stage.name]));
                       // A scan along x needs whole rows, and its group is not split into columns.
                       const int columns =
                           stage.is_pure_in(0) && head.is_pure_in(0) ? 1 : habits_.probe_columns;
                       return estimates_.points(tile.stored) <= max_redundancy * columns * share;
                   });
    }

    const Graph &graph_;
    const Placements &placements_;
    const Habits &habits_;
    Estimates estimates_;
    Regions whole_;
    std::list<Draft> drafts_;
    std::map<std::string, std::set<Draft *>> readers_;
};

} // namespace

std::vector<const Stage *> Plan::stages_of(const Group &group) const {
    std::vector<const Stage *> stages;
    std::ranges::transform(group.stages, std::back_inserter(stages),
                           [&](const auto &name) { return &graph[name]; });
    return stages;
}

Plan make_plan(Graph graph, const Placements &placements, const Habits &habits) {
    Plan plan{.graph = std::move(graph), .groups = {}, .inlined = {}};
    plan.inlined = inline_stages(plan.graph, placements, habits);
    share_open_channels(plan.graph);
    plan.groups = Grouper(plan.graph, placements, habits).run();

    std::set<std::string> read_later;
    for (auto group = plan.groups.rbegin(); group != plan.groups.rend(); ++group) {
        for (const Stage *stage : plan.stages_of(*group)) {
            for (const std::string &source : stage->read_stages()) {
                if (!plan.graph[source].is_given() && std::ranges::count(group->stages, source) == 0 &&
                    read_later.insert(source).second) {
                    group->last_reader_of.push_back(source);
                }
            }
        }
    }
    return plan;
}

} // namespace tilewright
