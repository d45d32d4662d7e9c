// The steps by which a search goes from one schedule to the next, for each target.
#pragma once

#include "compiler/back_ends.h"

namespace tilewright::tune {

struct Move {
    enum class Reach : std::uint8_t {
        stage, ///< It changes the time of its own stage alone.
        group  ///< It may change that of any stage in the groups that it touches.
    };

    std::string kind; ///< Such as "lanes up". The search learns how well each kind does.
    std::string stage;
    Reach reach;
    std::string values; ///< The values that it sets.
    std::function<void(Schedule &)> apply;
};

/// A schedule's plan for one target. Neither schedule here has knobs for what the plan lacks.
struct Layout {
    Layout(const Algorithm &algorithm, tw_target target, Schedule schedule);

    Schedule given; ///< With every stage's placement, so that a move in one place changes no other.
    Plan plan;
    Schedule filled; ///< With every knob too, except for SPEs.
};

/// `graph` is the algorithm's, with nothing inlined.
std::vector<Move> moves_from(const Layout &layout, const Graph &graph, tw_target target);

} // namespace tilewright::tune
