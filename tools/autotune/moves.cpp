#include "tools/autotune/moves.h"

#include "compiler/knob_tables.h"

#include <fmt/format.h>

namespace tilewright::tune {
namespace {

/// The candidate that lies `steps` above `value`, or `value` if there is none.
int stepped(std::span<const int> candidates, int value, int steps) {
    const std::ptrdiff_t place = (std::ranges::lower_bound(candidates, value) - candidates.begin()) + steps;
    return steps != 0 && place >= 0 && place < std::ssize(candidates) ? candidates[place] : value;
}

class Mover {
public:
    /// The SPU's own knobs are settled at run time, so its moves start from usual ones.
    explicit Mover(const Layout &layout) : layout_(layout), start_(layout.filled) {
        for (const Group &group : layout.plan.groups) {
            if (layout.plan.graph[group.heads[0]].kind != Stage::Kind::irregular) {
                start_.spu.groups.try_emplace(group.heads[0], spu::GroupKnobs{.columns = 256, .rows = 64});
                for (const std::string &stage : group.stages) {
                    start_.spu.stages.try_emplace(stage, spu::StageKnobs{.rows = 2});
                }
            }
        }
    }

    std::vector<Move> moves;

    /// Each knob up and down, by one step and by two; and the first two against each other.
    template <typename Select>
    void turn(Move::Reach reach, Select select) {
        using Knobs = std::remove_reference_t<decltype(select(std::declval<Schedule &>()))>::mapped_type;
        const KnobTable<Knobs> knobs = knob_table(Knobs{});
        std::vector<std::vector<int>> ways;
        for (std::size_t i = 0; i < knobs.size(); ++i) {
            for (const int steps : {1, -1, 2, -2}) {
                ways.emplace_back(knobs.size())[i] = steps;
            }
        }
        for (int steps = -1; steps <= 1 && knobs.size() > 1; steps += 2) {
            ways.emplace_back(knobs.size())[0] = steps;
            ways.back()[1] = -steps;
        }
        Schedule filled = start_;
        for (const auto &[stage, now] : select(filled)) {
            for (const std::vector<int> &way : ways) {
                Knobs next = now;
                std::vector<std::string> kind;
                std::string values;
                bool is_possible = true;
                for (std::size_t i = 0; i < knobs.size(); ++i) {
                    int &value = next.*knobs[i].member;
                    value = stepped(knobs[i].candidates, value, way[i]);
                    is_possible &= way[i] == 0 || value != now.*knobs[i].member;
                    values += fmt::format(" {}", value);
                    if (way[i] != 0) {
                        kind.push_back(fmt::format("{}{} {:+}", reach == Move::Reach::group ? "group " : "",
                                                   knobs[i].name, way[i]));
                    }
                }
                if (is_possible) {
                    moves.push_back({fmt::to_string(fmt::join(kind, " ")), stage, reach, values,
                                     [select, stage = stage, next](Schedule &schedule) {
                                         select(schedule)[stage] = next;
                                     }});
                }
            }
        }
    }

    void place(const Graph &graph) {
        const auto &names = placement_names;
        for (const Stage &stage : graph.stages) {
            const auto now = layout_.given.placements.find(stage.name);
            for (const Placement next : {Placement::inlined, Placement::fused, Placement::whole}) {
                if (now == layout_.given.placements.end() || now->second == next) {
                    continue;
                }
                moves.push_back(
                    {fmt::format("{} to {}", names[static_cast<int>(now->second)],
                                 names[static_cast<int>(next)]),
                     stage.name, Move::Reach::group, names[static_cast<int>(next)],
                     [name = stage.name, next](Schedule &schedule) { schedule.placements[name] = next; }});
            }
        }
    }

    /// A plain farm, and a farm of pipes that pass on each fused stage.
    void staff() {
        const auto add = [&](const char *kind, const std::string &stage, const spu::Skeleton &skeleton) {
            if (to_text(skeleton) != to_text(layout_.given.spu.skeleton)) {
                moves.push_back({kind, stage, Move::Reach::group, kind,
                                 [=](Schedule &schedule) { schedule.spu.skeleton = skeleton; }});
            }
        };
        add("farm", layout_.plan.groups.back().heads[0], {});
        for (const auto &[stage, placement] : layout_.given.placements) {
            if (placement == Placement::fused) {
                add("pipe", stage, spu::farm(spu::pipe(spu::seq(stage), spu::seq())));
            }
        }
    }

private:
    const Layout &layout_;
    Schedule start_;
};

} // namespace

Layout::Layout(const Algorithm &algorithm, tw_target target, Schedule schedule)
    : given(std::move(schedule)), plan(plan_for(algorithm, target, given)), filled(given) {
    if (target == TW_CUDA) {
        filled.gpu = gpu::complete(given.gpu, plan);
    } else if (target != TW_SPU) {
        filled.x86 = x86::complete(given.x86, plan, target);
        // Lanes that were meant for other registers have been scaled.
        given.x86.vector_bytes = filled.x86.vector_bytes = 0;
        for (auto &[stage, knobs] : given.x86.stages) {
            knobs = filled.x86.stages.at(stage);
        }
    }
    for (const std::string &stage : plan.inlined) {
        given.placements[stage] = Placement::inlined;
    }
    for (const Group &group : plan.groups) {
        for (const Stage *stage : plan.stages_of(group)) {
            if (stage->kind == Stage::Kind::computed) {
                given.placements[stage->name] =
                    group.is_head(stage->name) ? Placement::whole : Placement::fused;
            }
        }
    }
    filled.placements = given.placements;
    const auto prune = [&](auto &stages, auto &groups) {
        std::erase_if(stages, [&](const auto &entry) {
            return std::ranges::count(plan.graph.stages, entry.first, &Stage::name) == 0;
        });
        std::erase_if(groups, [&](const auto &entry) {
            return std::ranges::none_of(plan.groups,
                                        [&](const Group &group) { return group.heads[0] == entry.first; });
        });
    };
    for (Schedule *each : {&given, &filled}) {
        prune(each->x86.stages, each->x86.groups);
        prune(each->gpu.stages, each->gpu.groups);
        prune(each->spu.stages, each->spu.groups);
    }
}

std::vector<Move> moves_from(const Layout &layout, const Graph &graph, tw_target target) {
    using enum Move::Reach;
    Mover mover(layout);
    mover.place(graph);
    if (target == TW_CUDA) {
        mover.turn(stage, [](Schedule &s) -> auto & { return s.gpu.stages; });
        mover.turn(group, [](Schedule &s) -> auto & { return s.gpu.groups; });
    } else if (target == TW_SPU) {
        mover.turn(stage, [](Schedule &s) -> auto & { return s.spu.stages; });
        mover.turn(group, [](Schedule &s) -> auto & { return s.spu.groups; });
        mover.staff();
    } else {
        mover.turn(stage, [](Schedule &s) -> auto & { return s.x86.stages; });
        mover.turn(group, [](Schedule &s) -> auto & { return s.x86.groups; });
    }
    return mover.moves;
}

} // namespace tilewright::tune
