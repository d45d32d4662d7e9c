// Shapes in a stage's definitions that let a scheduler do less work. None depends on a name.
#pragma once

#include "schedules/graph.h"

namespace tilewright {

/// The period, up to `longest`, with which the code varies along a dimension, as in f(x / 2) or
/// select(x % 2 == 0, ...). Code for a whole period has plain loads and no selects.
int period_of(const Definitions &definitions, int dimension, int longest);

/// Whether the code treats all channels alike and meets no border, so that a row of interleaved pixels is one
/// longer row of samples. `lies_alike` tells whether a source has the same channels, interleaved.
bool is_channelwise(const Definitions &definitions,
                    const std::function<bool(const std::string &)> &lies_alike);

/// Sets Stage::shared_channels, if the first input's channels are open and all that comes of it is
/// channelwise.
void share_open_channels(Graph &graph);

/// For an integer sum over a run of rows: the same sum as the one above, less a row and plus a row.
std::optional<Definition> as_running_sum(const Stage &stage);

/// The condition in an update `word | cast(condition) << bit` over all bits of the word, or nothing.
Expr packed_condition(const Stage &stage, const Definition &update, int value);
/// Whether every value of the update is such; and whether a pure stage has such an update.
bool packs_bits(const Stage &stage, const Definition &update);
bool packs_bits(const Stage &stage);

/// Whether the update's predicate depends on the data, and stays as it is throughout the update.
bool is_gated(const Stage &stage, const Definition &update);

} // namespace tilewright
