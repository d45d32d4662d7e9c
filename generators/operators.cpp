#include "generators/operators.h"

#include "generators/stages.h"

namespace tilewright {
namespace {

template <Operator Op>
OperatorEntry entry_for(const Op &defaults) {
    OperatorEntry entry{.info = Op::info,
                        .parameters = {},
                        .define = [](const Image &input, std::vector<Argument> values, Forks &forks) {
                            return define(input, Args<Op>(std::move(values)), forks);
                        }};
    for_each_field<Op>([&]<typename T>(std::size_t, const Field<Op, T> &field) {
        entry.parameters.push_back({field.info, 0});
        if constexpr (!std::is_same_v<T, tw_view>) {
            entry.parameters.back().default_value = static_cast<double>(defaults.*field.member);
        }
    });
    return entry;
}

} // namespace

const std::vector<OperatorEntry> &operators() {
    static const auto table =
        std::apply([](auto... ops) { return std::vector{entry_for(ops)...}; }, AllOperators{});
    return table;
}

const OperatorEntry *find_operator(std::string_view name) {
    const auto found =
        std::ranges::find(operators(), name, [](const OperatorEntry &op) { return op.info.name; });
    return found == operators().end() ? nullptr : &*found;
}

} // namespace tilewright
