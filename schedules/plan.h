// The plan: a pipeline as a sequence of fused groups and irregular stages. Every target makes it in
// the same way.
#pragma once

#include "schedules/estimates.h"

namespace tilewright {

enum class Placement : std::uint8_t {
    inlined, ///< Computed wherever it is read.
    fused,   ///< Computed tile by tile within its consumers' group.
    whole    ///< Computed before its consumers start; it heads a group of its own.
};

/// Choices by stage name, in place of the planner's. One that the graph does not allow gives way to the next
/// in the order above, so that any choice is safe.
using Placements = std::map<std::string, Placement>;

struct Group {
    /// Stored whole, or the outputs. There are several only where outputs have the same size.
    std::vector<std::string> heads;
    /// Producers before consumers, so the heads come last. An irregular stage is alone.
    std::vector<std::string> stages;
    /// The heads of earlier groups whose memory is free once this one has run.
    std::vector<std::string> last_reader_of;

    [[nodiscard]] bool is_head(const std::string &stage) const {
        return std::ranges::count(heads, stage) != 0;
    }
};

struct Plan {
    Graph graph;               ///< With the inlined stages gone.
    std::vector<Group> groups; ///< In the order in which they run.
    std::vector<std::string> inlined;

    [[nodiscard]] std::vector<const Stage *> stages_of(const Group &group) const;
};

struct Uses;

/// What differs between targets in making a plan. The defaults suit a processor with caches.
struct Habits {
    /// Whether to inline a stage of one definition. Null: by the cost in vector instructions.
    bool (*inlines)(const Graph &, const Stage &, const Uses &, const Estimates &) = nullptr;
    /// Fusing is judged on tiles of this share of the image, at its corners and its centre.
    int probe_columns = 2, probe_rows = 8;
    /// Past this, a group's tiles no longer fit in the nearest memory.
    std::size_t max_group_stages = 32;
    /// Whether a group may hold a stage whose points depend on each other.
    bool fuses_scans = true;
};

Plan make_plan(Graph graph, const Placements &placements = {}, const Habits &habits = {});

} // namespace tilewright
