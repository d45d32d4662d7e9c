#include "schedules/x86/clocks.h"

namespace tilewright::x86 {
namespace {

using namespace ir;

constexpr const char *slots = "call.scalars";

std::string clock_name(const Group &group) {
    return group.heads[0] + " group";
}

class Timer : public IRMutator {
public:
    explicit Timer(const Plan &plan)
        : names_(clock_names(plan)), first_(static_cast<int>(plan.graph.scalars.size())) {}

private:
    using IRMutator::visit;

    Stmt visit(const ProducerConsumer *part) override {
        Stmt code = IRMutator::visit(part);
        const auto name = std::ranges::find(names_, part->name);
        if (name == names_.end()) {
            return code;
        }
        const auto now = [] { return Call::make(UInt(64), "llvm.readcyclecounter", {}, Call::Extern); };
        const int slot = first_ + static_cast<int>(name - names_.begin());
        Bindings start;
        Bindings end;
        const Expr ticks =
            name_it(end, unique_name("clock.end"), now()) - name_it(start, unique_name("clock.start"), now());
        const Stmt add = Atomic::make(slots, "", store(slots, slot, load(UInt(64), slots, slot) + ticks));
        return with_lets(start, block({code, with_lets(end, add)}));
    }

    std::vector<std::string> names_;
    int first_;
};

} // namespace

std::vector<std::string> clock_names(const Plan &plan) {
    std::vector<std::string> names;
    for (const Group &group : plan.groups) {
        names.push_back(clock_name(group));
        names.insert(names.end(), group.stages.begin(), group.stages.end());
    }
    return names;
}

Stmt as_group(const Group &group, const Stmt &code) {
    return ProducerConsumer::make_produce(clock_name(group), code);
}

Stmt with_clocks(const Plan &plan, const Stmt &loops) {
    return Timer(plan).mutate(loops);
}

} // namespace tilewright::x86
