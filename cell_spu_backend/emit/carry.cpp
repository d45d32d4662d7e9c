#include "cell_spu_backend/emit/carry.h"

#include <algorithm>
#include <functional>
#include <set>

namespace tilewright::spu {
namespace {

/// Leaves the other registers to the work of the iteration itself.
constexpr std::size_t most_carried = 56;

class Carrier {
public:
    Carrier(Flow &flow, int loop, int rows) : flow_(flow), loop_(loop), rows_(rows) {}

    void run() {
        const bool is_straight = std::ranges::all_of(flow_.loops[loop_].steps, [&](const Loop::Step &step) {
            return step.effect != no_value && flow_[step.effect].op == Op::stqd;
        });
        visit_roots([&](Value &root) { collect(root, body_); });
        if (is_straight) {
            choose_carried();
        }
        make_counters();
        for (const auto &[value, next] : chosen_) {
            replaced_[value] = flow_.carry_in(loop_, at_start(value));
        }
        for (const auto &[value, next] : chosen_) {
            flow_.hand_on(replaced_[value], rebuild(next));
        }
        visit_roots([&](Value &root) { root = rebuild(root); });
    }

private:
    using Family = std::pair<Value, Value>; ///< The start and the step of a row.

    [[nodiscard]] bool varies(Value value) const {
        return value != no_value && flow_.depth(value) >= flow_.loops[loop_].depth;
    }

    /// The loops within this one were made after it.
    void visit_roots(const std::function<void(Value &)> &visit) {
        for (int inner = loop_; inner < std::ssize(flow_.loops); ++inner) {
            Loop &loop = flow_.loops[inner];
            if (inner != loop_) {
                visit(loop.count);
                for (Loop::Carried &carried : loop.carried) {
                    visit(carried.first);
                    visit(carried.next);
                }
            }
            for (Loop::Step &step : loop.steps) {
                visit(step.effect);
            }
        }
    }

    void collect(Value value, std::set<Value> &found) const {
        if (varies(value) && found.insert(value).second && !chosen_.contains(value)) {
            for (const Value operand : flow_[value].in) {
                collect(operand, found);
            }
        }
    }

    /// The node that has, one iteration earlier, what `value` has now.
    Value earlier(Value value) {
        if (!varies(value)) {
            return value;
        }
        if (const auto known = earlier_.find(value); known != earlier_.end()) {
            return known->second;
        }
        Node node = flow_[value];
        bool exists = node.serial == 0;
        if (node.kind == Node::Kind::row) {
            node.immediate += rows_;
        }
        for (Value &operand : node.in) {
            if (operand != no_value) {
                operand = earlier(operand);
                exists = exists && operand != no_value;
            }
        }
        const Value found = exists ? flow_.find(node) : no_value;
        return earlier_[value] = body_.contains(found) ? found : no_value;
    }

    void choose_carried() {
        std::set<Value> seen;
        const std::function<void(Value)> visit = [&](Value value) {
            if (!varies(value) || !seen.insert(value).second || flow_[value].kind == Node::Kind::row) {
                return;
            }
            if (const Value source = earlier(value); source != no_value && chosen_.size() < most_carried) {
                chosen_[value] = source;
                visit(source);
            } else {
                std::ranges::for_each(flow_[value].in, visit);
            }
        };
        visit_roots(visit);
    }

    /// One counter for the first row that is still used of each family, and one addition for each further
    /// row.
    void make_counters() {
        std::set<Value> used;
        visit_roots([&](Value &root) { collect(root, used); });
        for (const auto &[value, next] : chosen_) {
            collect(next, used);
        }
        std::map<Family, std::map<int, Value>> families;
        for (const Value value : used) {
            if (const Node &node = flow_[value]; node.kind == Node::Kind::row) {
                families[{node.in[0], node.in[1]}][node.immediate] = value;
            }
        }
        for (const auto &[family, members] : families) {
            const int first = members.begin()->first;
            const Value counter = flow_.carry_in(loop_, moved(family.first, family.second, first));
            Value value = counter;
            int at = first;
            for (const auto &[offset, member] : members) {
                value = flow_.add_words(value, moved(flow_.word(0), family.second, offset - at));
                replaced_[member] = value;
                at = offset;
            }
            flow_.hand_on(counter,
                          flow_.add_words(value, moved(flow_.word(0), family.second, first + rows_ - at)));
        }
    }

    /// start + count * step.
    Value moved(Value start, Value step, int count) {
        for (int bit = 0; std::abs(count) >> bit != 0; ++bit) {
            if ((std::abs(count) >> bit) % 2 == 1) {
                const Value part = bit == 0 ? step : flow_.with_immediate(Op::shli, step, bit);
                start = count > 0 ? flow_.add_words(start, part) : flow_.op(Op::sf, part, start);
            }
        }
        return start;
    }

    /// What `value` has in the first iteration, computed before the loop.
    Value at_start(Value value) {
        if (!varies(value)) {
            return value;
        }
        if (const auto known = starts_.find(value); known != starts_.end()) {
            return known->second;
        }
        Node node = flow_[value];
        if (node.kind == Node::Kind::row) {
            return starts_[value] = moved(node.in[0], node.in[1], node.immediate);
        }
        std::ranges::transform(node.in, node.in.begin(), [&](Value operand) { return at_start(operand); });
        return starts_[value] = flow_.add(node);
    }

    Value rebuild(Value value) {
        if (!varies(value)) {
            return value;
        }
        if (const auto known = replaced_.find(value); known != replaced_.end()) {
            return known->second;
        }
        Node node = flow_[value];
        std::ranges::transform(node.in, node.in.begin(), [&](Value operand) { return rebuild(operand); });
        return replaced_[value] = flow_.add(node);
    }

    Flow &flow_;
    int loop_, rows_;
    std::set<Value> body_;
    std::map<Value, Value> earlier_, chosen_, starts_, replaced_;
};

} // namespace

void carry_rows(Flow &flow, int loop, int rows) {
    Carrier(flow, loop, rows).run();
}

} // namespace tilewright::spu
