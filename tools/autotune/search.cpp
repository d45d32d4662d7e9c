#include "tools/autotune/search.h"

#include <fmt/format.h>
#include <numeric>
#include <ranges>

namespace tilewright::tune {
namespace {

/// A smaller gain may be noise, except in simulated cycles.
constexpr double least_gain = 0.975;
/// How much less a move promises each time that it has been tried, and the least that is worth a candidate.
constexpr double after_a_try = 0.02;
constexpr double least_promise = 2e-5;
/// With no clocks, all time is under this name.
const std::string everything; // NOLINT(bugprone-throwing-static-initialization)

template <typename Stages>
double sum_over(const Stages &stages, const std::map<std::string, double> &times) {
    double sum = 0;
    for (const std::string &stage : stages) {
        sum += times.contains(stage) ? times.at(stage) : 0;
    }
    return sum;
}

/// As shares of the default's time. A group's is divided among its stages as their own clocks say.
std::map<std::string, double> times_of(const Outline &outline, const Outcome &outcome) {
    const double total = outcome.time / outcome.reference_time;
    if (outcome.clocks.empty()) {
        return {{everything, total}};
    }
    std::map<std::string, double> times;
    double ticks = 0;
    auto clock = outcome.clocks.begin();
    for (const std::vector<std::string> &group : outline.groups) {
        const double whole = *clock++;
        const double parts = std::accumulate(clock, clock + std::ssize(group), 1.0);
        for (const std::string &stage : group) {
            times[stage] = whole * *clock++ / parts;
        }
        ticks += whole;
    }
    for (auto &[stage, time] : times) {
        time *= total / ticks;
    }
    return times;
}

template <typename Map>
bool agree(const Map &a, const Map &b, const std::string &key) {
    return a.contains(key) == b.contains(key) && (!a.contains(key) || a.at(key) == b.at(key));
}

template <typename Map>
void copy_entry(const Map &from, Map &to, const std::string &key) {
    to.erase(key);
    if (from.contains(key)) {
        to.emplace(key, from.at(key));
    }
}

} // namespace

Outline Outline::of(const Plan &plan) {
    Outline outline;
    for (const Group &group : plan.groups) {
        outline.groups.push_back(group.stages);
        for (const Stage *stage : plan.stages_of(group)) {
            std::size_t &digest = outline.definitions[stage->name] = stage->definitions.size();
            for (const Definition &definition : stage->definitions) {
                ir::walk(definition.body(), [&](const Expr &node) {
                    digest = (digest * 31) + static_cast<std::size_t>(node.node_type());
                    return true;
                });
            }
        }
    }
    return outline;
}

std::vector<std::string> Outline::group_of(const std::string &stage) const {
    const auto group = std::ranges::find_if(
        groups, [&](const auto &stages) { return std::ranges::count(stages, stage) != 0; });
    return group != groups.end() ? *group : std::vector<std::string>{};
}

Search::Search(const Algorithm &algorithm, tw_target target, unsigned seed)
    : algorithm_(algorithm), target_(target), graph_(read_graph(algorithm, target == TW_CUDA)),
      engine_(seed) {
    for (const Stage &stage : graph_.stages) {
        for (const std::string &source : stage.read_stages()) {
            readers_[source].insert(stage.name);
        }
    }
}

double Search::best_time() const {
    return sum_over(std::views::keys(times_), times_);
}

nlohmann::json Search::memory() const {
    return {{"kinds", kinds_}, {"tried", tried_}};
}

void Search::remember(const nlohmann::json &memory) {
    memory.at("kinds").get_to(kinds_);
    memory.at("tried").get_to(tried_);
}

Search::Stages Search::hosts_of(const std::string &stage, const Outline &outline) const {
    Stages hosts;
    Stages seen{stage};
    for (std::vector next{stage}; !next.empty();) {
        const std::string name = next.back();
        next.pop_back();
        if (outline.definitions.contains(name)) {
            hosts.insert(name);
        } else if (readers_.contains(name)) {
            std::ranges::copy_if(readers_.at(name), std::back_inserter(next),
                                 [&](const std::string &reader) { return seen.insert(reader).second; });
        }
    }
    return hosts;
}

std::string Search::circumstances(const Move &move) const {
    std::string text = move.stage + move.values + (move.reach == Move::Reach::group ? " for" : "");
    for (const std::string &host : hosts_of(move.stage, outline_)) {
        text += fmt::format(" {}", outline_.definitions.at(host));
        text += move.reach == Move::Reach::group ? fmt::format("/{}", outline_.group_of(host).size()) : "";
    }
    return text;
}

double Search::promise(const Move &move) const {
    double share = 0;
    for (const std::string &host : hosts_of(move.stage, outline_)) {
        const std::vector<std::string> group = outline_.group_of(host);
        const bool is_for_all =
            move.reach == Move::Reach::group && host == move.stage && host == group.back();
        share += is_for_all ? sum_over(group, times_) : sum_over(std::array{host}, times_);
    }
    const auto record = kinds_.find(move.kind);
    const auto [tries, gains] = record != kinds_.end() ? record->second : Record{};
    const auto before = tried_.find(circumstances(move));
    return (times_.contains(everything) ? 0.1 : share / best_time()) * gains / tries *
           std::pow(after_a_try, before != tried_.end() ? before->second : 0);
}

const Move *Search::draw(const std::vector<Move> &moves, const std::function<bool(const Move &)> &allowed) {
    std::vector<double> weights;
    for (const Move &move : moves) {
        const double weight = allowed(move) ? promise(move) : 0;
        weights.push_back(weight >= least_promise ? weight : 0);
    }
    if (std::ranges::count(weights, 0) == std::ssize(weights)) {
        return nullptr;
    }
    const Move &move =
        moves[std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(engine_)];
    ++tried_[circumstances(move)];
    return &move;
}

std::optional<Candidate> Search::propose(int boldness) {
    if (!layout_) {
        best_ = layout_.emplace(algorithm_, target_, best_).given;
    }
    const std::vector<Move> moves = moves_from(*layout_, graph_, target_);
    Candidate candidate{.origin = "", .schedule = best_, .moves = {}};

    // A move takes the stages whose time it may change, and leaves them to no other.
    Stages taken;
    Stages turned;
    const auto reach_of = [&](const Move &move) {
        Stages hosts = hosts_of(move.stage, outline_);
        for (const std::string &reader : move.reach == Move::Reach::group && readers_.contains(move.stage)
                                             ? readers_.at(move.stage)
                                             : Stages{}) {
            hosts.merge(hosts_of(reader, outline_));
        }
        Stages stages;
        for (const std::string &host : hosts) {
            std::ranges::copy(outline_.group_of(host), std::inserter(stages, stages.end()));
        }
        return stages;
    };
    const auto is_free = [&](const Move &move) {
        return move.reach == Move::Reach::stage
                   ? !taken.contains(move.stage) && !turned.contains(move.stage)
                   : std::ranges::none_of(reach_of(move), [&](const std::string &stage) {
                         return taken.contains(stage) || turned.contains(stage);
                     });
    };
    const bool has_clocks = !times_.contains(everything);
    while (has_clocks || std::ssize(candidate.moves) < boldness) {
        const Move *move = draw(
            moves,
            has_clocks ? std::function<bool(const Move &)>(is_free) : [](const Move &) { return true; });
        if (move == nullptr) {
            break;
        }
        move->reach == Move::Reach::stage ? void(turned.insert(move->stage)) : taken.merge(reach_of(*move));
        move->apply(candidate.schedule);
        candidate.moves.push_back(*move);
    }
    if (candidate.moves.empty()) {
        return std::nullopt;
    }
    candidate.origin = candidate.moves[0].stage + ": " + candidate.moves[0].kind;
    return candidate;
}

/// Groups of either plan that share no stage, and no code, with those of any other part.
std::vector<Search::Stages> Search::independent_parts(const Outline &other) const {
    std::vector<Stages> parts;
    const auto join = [&](Stages stages) {
        std::erase_if(parts, [&](Stages &part) {
            const bool meets =
                std::ranges::any_of(part, [&](const std::string &stage) { return stages.contains(stage); });
            if (meets) {
                stages.insert(part.begin(), part.end());
            }
            return meets;
        });
        parts.push_back(stages);
    };
    for (const auto &[own, opposite] : {std::pair{&outline_, &other}, {&other, &outline_}}) {
        for (const std::vector<std::string> &group : own->groups) {
            Stages stages(group.begin(), group.end());
            for (const std::string &stage : group) {
                stages.merge(hosts_of(stage, *opposite));
            }
            join(stages);
        }
    }
    return parts;
}

bool Search::judge(const Schedule &schedule, const Stages &stages, const Times &times, bool with_groups) {
    if (sum_over(stages, times) >= least_gain * sum_over(stages, times_)) {
        return false;
    }
    for (const std::string &stage : stages) {
        copy_entry(times, times_, stage);
        copy_entry(schedule.x86.stages, best_.x86.stages, stage);
        if (with_groups) {
            copy_entry(schedule.x86.groups, best_.x86.groups, stage);
        }
    }
    layout_.reset();
    return true;
}

void Search::learn(const Candidate &candidate, const Outline &outline, const Outcome &outcome) {
    const Schedule &schedule = candidate.schedule;
    const Times times = outcome.failure.empty() ? times_of(outline, outcome) : Times{};
    Stages gained;
    if (times_.empty() || times.contains(everything)) {
        if (times_.empty() || times.at(everything) < (target_ == TW_SPU ? 1 : least_gain) * best_time()) {
            std::tie(best_, outline_, times_) = std::tie(schedule, outline, times);
            layout_.reset();
            std::ranges::transform(candidate.moves, std::inserter(gained, gained.end()), &Move::stage);
        }
    } else if (!times.empty()) {
        for (const Stages &part : independent_parts(outline)) {
            gained.merge(learn_of(part, schedule, outline, times));
        }
    }
    for (const Move &move : candidate.moves) {
        Record &record = kinds_[move.kind];
        record.tries += 1;
        record.gains += gained.contains(move.stage) ? 1 : 0;
    }
}

Search::Stages Search::learn_of(const Stages &part, const Schedule &schedule, const Outline &outline,
                                const Times &times) {
    const bool is_same_plan = std::ranges::all_of(part, [&](const std::string &stage) {
        return agree(outline.definitions, outline_.definitions, stage) &&
               outline.group_of(stage) == outline_.group_of(stage) &&
               agree(schedule.x86.groups, best_.x86.groups, stage);
    });
    Stages gained;
    if (is_same_plan) {
        for (const std::string &stage : part) {
            if (agree(schedule.x86.stages, best_.x86.stages, stage)) {
                // Measured again, a lucky time does not stand for long.
                times_[stage] = (times_[stage] + times.at(stage)) / 2;
            } else if (judge(schedule, {stage}, times, false)) {
                gained.insert(stage);
            }
        }
    } else if (judge(schedule, part, times, true)) {
        const auto is_in_part = [&](const std::vector<std::string> &group) {
            return part.contains(group[0]);
        };
        std::erase_if(outline_.groups, is_in_part);
        std::ranges::copy_if(outline.groups, std::back_inserter(outline_.groups), is_in_part);
        for (const std::string &stage : gained = part) {
            copy_entry(outline.definitions, outline_.definitions, stage);
            const std::vector<std::string> group = outline.group_of(stage);
            const Placement stored =
                !group.empty() && group.back() == stage ? Placement::whole : Placement::fused;
            if (graph_[stage].kind == Stage::Kind::computed) {
                best_.placements[stage] = group.empty() ? Placement::inlined : stored;
            }
        }
    }
    return gained;
}

} // namespace tilewright::tune
