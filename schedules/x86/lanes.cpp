#include "schedules/x86/lanes.h"

#include "schedules/work_list.h"

namespace tilewright::x86 {

using namespace ir;

namespace {

int integer(const Expr &e) {
    return static_cast<int>(as_const_int(simplify(e)).value_or(0));
}

/// In bytes. Shorter runs of a row are shuffled out of longer loads.
constexpr int shortest_run = 4;

/// Each lane from a lane of any vector.
Expr shuffled(const auto &sources) {
    Exprs vectors;
    std::map<const IRNode *, int> starts;
    std::vector<int> indices;
    for (int total = 0; const auto &[vector, lane] : sources) {
        const auto [start, is_new] = starts.try_emplace(vector.get(), total);
        if (is_new) {
            vectors.push_back(vector);
            total += vector.type().lanes();
        }
        indices.push_back(start->second + lane);
    }
    return Shuffle::make(vectors, indices);
}

Expr spread(const Expr &scalar, std::size_t lanes) {
    return lanes == 1 ? scalar : Broadcast::make(scalar, static_cast<int>(lanes));
}

} // namespace

LaneCode::LaneCode(const Graph &graph, const Regions &regions, const Memory &memory, int vector_bytes)
    : graph_(graph), regions_(regions), memory_(memory), vector_bytes_(vector_bytes),
      varies_(varies_within_item(graph)), needs_item_([](const Expr &node) {
          const auto *variable = node.as<Variable>();
          return as_read(node) != nullptr || (variable != nullptr && !variable->name.starts_with("axis."));
      }) {}

std::optional<LaneCode::Sum> LaneCode::split(const Expr &coordinate) {
    if (!needs_item_(coordinate)) {
        return Sum{.of_point = coordinate};
    }
    if (!varies_(coordinate)) {
        return Sum{.of_item = coordinate};
    }
    const auto both = [&]<typename Node>(const Node *node) -> std::optional<Sum> {
        const auto a = node != nullptr ? split(node->a) : std::nullopt;
        const auto b = a ? split(node->b) : std::nullopt;
        return a && b ? std::optional(
                            Sum{Node::make(a->of_item, b->of_item), Node::make(a->of_point, b->of_point)})
                      : std::nullopt;
    };
    return coordinate.as<Add>() != nullptr ? both(coordinate.as<Add>()) : both(coordinate.as<Sub>());
}

bool LaneCode::can_make(const Expr &e) {
    return !Contains([&](const Expr &node) {
        const auto *call = node.as<Call>();
        if (as_read(node) != nullptr) {
            return !std::ranges::all_of(call->args, [&](const Expr &at) { return split(at).has_value(); }) ||
                   (memory_[call->name].interleaved && !is_const_one(memory_[call->name].channels));
        }
        return call != nullptr && !call->is_intrinsic(Call::bundle) &&
               (!call->is_pure() || call->type.is_handle());
    })(e);
}

const Expr &LaneCode::constant_at(const Expr &e, const Coordinates &point) {
    const auto [entry, is_new] = constants_.try_emplace(e);
    auto &[axes, values] = entry->second;
    for (int d = 0; is_new && d < std::ssize(point); ++d) {
        if (uses(e, axis_name(d))) {
            axes.push_back(d);
        }
    }
    Coordinates key;
    std::ranges::transform(axes, std::back_inserter(key), [&](int d) { return point[d]; });
    Expr &value = values[key];
    if (!value.defined()) {
        std::map<std::string, Expr> at;
        for (const int d : axes) {
            at[axis_name(d)] = point[d];
        }
        value = tidy(replace(e, at));
    }
    return value;
}

int LaneCode::integer_at(const Expr &e, const Coordinates &point) {
    return integer(constant_at(e, point));
}

bool LaneCode::only_moves(const Expr &e) {
    const auto *choice = e.as<Select>();
    return as_read(e) != nullptr || (choice != nullptr && !needs_item_(choice->condition) &&
                                     only_moves(choice->true_value) && only_moves(choice->false_value));
}

Expr LaneCode::loaded(const Call &read, const Expr &index, int count) {
    const Expr one = memory_[read.name].load(Exprs(read.args.size(), 0), read.value_index);
    Expr &name = loads_[bundle({one, index, count})];
    if (!name.defined()) {
        // A bool takes a byte, and so comes in a cast.
        const Load *first = (one.as<Cast>() != nullptr ? one.as<Cast>()->value : one).as<Load>();
        const Expr all = count == 1 ? index : Ramp::make(index, make_one(index.type()), count);
        name = name_it(bindings, unique_name(read.name + ".lanes"),
                       load(read.type.with_lanes(count), first->name, all, first->param));
    }
    return name;
}

/// A computed stage is read in the very pieces in which it was written, so that LLVM keeps it in registers.
/// An image is read a row at a time, and never beyond the samples that are wanted.
std::vector<LaneCode::Source> LaneCode::fetch(const Call &read, const std::vector<Coordinates> &lanes) {
    Exprs offsets;
    std::vector<Coordinates> wanted(lanes.size());
    for (const Expr &coordinate : read.args) {
        const Sum sum = split(coordinate).value_or(Sum{});
        offsets.push_back(memory_.flatten(sum.of_item));
        for (std::size_t i = 0; i < lanes.size(); ++i) {
            wanted[i].push_back(integer_at(sum.of_point, lanes[i]));
        }
    }
    const auto from = [&](const Coordinates &first, int count) {
        return loaded(read, index_of(memory_[read.name], offsets, first), count);
    };
    const int full = vector_bytes_ / read.type.bytes();
    std::vector<Source> sources;
    if (!graph_[read.name].is_given() && std::ranges::all_of(offsets, is_const_zero)) {
        const std::vector<Coordinates> stored = points_of(regions_.at(read.name).stored, INT32_MAX);
        const auto pieces = pieces_of(static_cast<int>(stored.size()), full);
        Exprs vectors(pieces.size());
        for (const Coordinates &point : wanted) {
            const auto place = static_cast<int>(std::ranges::find(stored, point) - stored.begin());
            const auto piece = std::ranges::upper_bound(pieces, place, {}, &std::pair<int, int>::first) - 1;
            Expr &vector = vectors[piece - pieces.begin()];
            vector = vector.defined() ? vector : from(stored[piece->first], piece->second);
            sources.push_back({vector, place - piece->first});
        }
        return sources;
    }
    if (const int run = run_length(wanted); run * read.type.bytes() >= shortest_run) {
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            sources.push_back(
                {i % run == 0 ? from(wanted[i], run) : sources.back().vector, static_cast<int>(i % run)});
        }
        return sources;
    }
    const auto row_of = [](const Coordinates &point) { return Coordinates(point.begin() + 1, point.end()); };
    std::map<Coordinates, std::pair<int, int>> spans;
    for (const Coordinates &point : wanted) {
        auto &[low, high] = spans.try_emplace(row_of(point), point[0], point[0]).first->second;
        low = std::min(low, point[0]);
        high = std::max(high, point[0]);
    }
    std::map<Coordinates, Expr> vectors;
    for (const Coordinates &point : wanted) {
        const auto [low, high] = spans.at(row_of(point));
        const int count = std::min(full, floor_power(high - low + 1));
        Coordinates first = point;
        first[0] = std::min(low + ((point[0] - low) / count * count), high + 1 - count);
        Expr &vector = vectors[first];
        vector = vector.defined() ? vector : from(first, count);
        sources.push_back({vector, point[0] - first[0]});
    }
    return sources;
}

Expr LaneCode::moved(const Expr &e, Lanes lanes) {
    std::vector<const Call *> reads;
    for (const Coordinates &point : lanes) {
        const Expr *side = &e;
        while (const auto *choice = side->as<Select>()) {
            side = is_const_one(constant_at(choice->condition, point)) ? &choice->true_value
                                                                       : &choice->false_value;
        }
        reads.push_back(as_read(*side));
    }
    std::vector<Source> sources(lanes.size());
    for (std::size_t first = 0; first < lanes.size(); ++first) {
        if (sources[first].vector.defined()) {
            continue;
        }
        std::vector<std::size_t> places;
        std::vector<Coordinates> points;
        for (std::size_t i = first; i < lanes.size(); ++i) {
            if (reads[i] == reads[first]) {
                places.push_back(i);
                points.push_back(lanes[i]);
            }
        }
        for (std::size_t i = 0; const Source &source : fetch(*reads[first], points)) {
            sources[places[i++]] = source;
        }
    }
    return name_it(bindings, unique_name("lanes.moved"), shuffled(sources));
}

Expr LaneCode::constants(const Expr &e, Lanes lanes) {
    std::vector<Source> sources;
    std::set<Expr, IRDeepCompare> distinct;
    for (const Coordinates &point : lanes) {
        const Expr &value = constant_at(e, point);
        sources.push_back(
            {*distinct.insert(e.type().is_bool() ? simplify(cast<std::uint8_t>(value)) : value).first, 0});
    }
    const Expr all = distinct.size() == 1 ? spread(*distinct.begin(), lanes.size()) : shuffled(sources);
    return e.type().is_bool() ? all != 0 : all;
}

Expr LaneCode::vector_of(const Expr &e, Lanes lanes) {
    const auto count = static_cast<int>(lanes.size());
    std::map<const IRNode *, Expr> made;
    const std::function<Expr(const Expr &)> rule = [&](const Expr &node) -> Expr {
        const auto *call = node.as<Call>();
        if (call != nullptr && call->is_intrinsic(Call::bundle)) {
            Exprs parts;
            std::ranges::transform(call->args, std::back_inserter(parts), rule);
            return bundle(parts);
        }
        Expr &result = made[node.get()];
        if (result.defined()) {
            return result;
        }
        if (!varies_(node)) {
            Expr &name = invariants_[node];
            name = name.defined() ? name
                                  : name_it(invariants, unique_name("lanes.invariant"),
                                            common_subexpression_elimination(memory_.flatten(node)));
            result = spread(name, lanes.size());
        } else if (!needs_item_(node)) {
            result = constants(node, lanes);
        } else if (only_moves(node)) {
            result = moved(node, lanes);
        } else if (call != nullptr) {
            Exprs arguments;
            std::ranges::transform(call->args, std::back_inserter(arguments), rule);
            result = Call::make(node.type().with_lanes(count), call->name, arguments, call->call_type);
        } else if (const auto *converted = node.as<Cast>()) {
            result = Cast::make(node.type().with_lanes(count), rule(converted->value));
        } else if (const auto *same_bits = node.as<Reinterpret>()) {
            result = Reinterpret::make(node.type().with_lanes(count), rule(same_bits->value));
        } else {
            result =
                replace(node, [&](const Expr &part) { return part.same_as(node) ? Expr() : rule(part); });
        }
        return result;
    };
    return rule(e);
}

Exprs LaneCode::make(const Exprs &values, Lanes lanes) {
    loads_.clear();
    auto [shared, rest] = name_shared_parts(vector_of(bundle(values), lanes));
    bindings.insert(bindings.end(), shared.begin(), shared.end());
    return unbundle(rest);
}

} // namespace tilewright::x86
