// A local search that learns from its measurements. It tries moves where the time goes, and of the kinds that
// have paid before. Where kernels have clocks, one candidate tries a move in every group at once, and each is
// kept or dropped by the time of its own stages.
#pragma once

#include "tools/autotune/moves.h"
#include "tools/autotune/trial.h"

#include <random>

namespace tilewright::tune {

struct Candidate {
    std::string origin; ///< For people: "default", an autoscheduler's name, or the moves.
    Schedule schedule;
    std::vector<Move> moves; ///< From the best schedule so far. A starting point has none.
};

/// What the process that compiles a candidate finds out about its plan.
struct Outline {
    std::vector<std::vector<std::string>> groups;   ///< The stages of each, with the heads last.
    std::map<std::string, std::size_t> definitions; ///< A digest for each stage, which inlining changes.

    static Outline of(const Plan &plan);
    /// Empty if the stage is inlined.
    [[nodiscard]] std::vector<std::string> group_of(const std::string &stage) const;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outline, groups, definitions)

class Search {
public:
    Search(const Algorithm &algorithm, tw_target target, unsigned seed);

    /// Nothing if every move has been tried often enough. With `boldness` above 1, that many moves at once
    /// where there are no clocks to tell them apart.
    std::optional<Candidate> propose(int boldness = 1);

    /// The candidate's schedule must be the one that was compiled.
    void learn(const Candidate &candidate, const Outline &outline, const Outcome &outcome);

    [[nodiscard]] const Schedule &best() const { return best_; }
    /// As a share of the default's time. With clocks it is a sum of parts, and so an estimate.
    [[nodiscard]] double best_time() const;

    /// What it has learnt of moves, for a later search to go on from.
    [[nodiscard]] nlohmann::json memory() const;
    void remember(const nlohmann::json &memory);

private:
    using Times = std::map<std::string, double>;
    using Stages = std::set<std::string>;
    struct Record {
        double tries = 1, gains = 0.5;
        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Record, tries, gains)
    };

    /// The stages of `outline` into whose code the stage goes.
    [[nodiscard]] Stages hosts_of(const std::string &stage, const Outline &outline) const;
    [[nodiscard]] std::vector<Stages> independent_parts(const Outline &other) const;
    [[nodiscard]] std::string circumstances(const Move &move) const;
    [[nodiscard]] double promise(const Move &move) const;
    const Move *draw(const std::vector<Move> &moves, const std::function<bool(const Move &)> &allowed);

    /// Gives the stages that gained.
    Stages learn_of(const Stages &part, const Schedule &schedule, const Outline &outline, const Times &times);
    /// Keeps the candidate's choices for these stages if they were quicker with them, and tells whether.
    bool judge(const Schedule &schedule, const Stages &stages, const Times &times, bool with_groups);

    const Algorithm &algorithm_;
    tw_target target_;
    Graph graph_;
    std::map<std::string, Stages> readers_;
    std::mt19937 engine_;

    Schedule best_;
    Outline outline_;
    Times times_;                  ///< Of each of its stages or, with no clocks, of "".
    std::optional<Layout> layout_; ///< Of `best_`, once asked for.
    std::map<std::string, Record> kinds_;
    std::map<std::string, int> tried_;
};

} // namespace tilewright::tune
