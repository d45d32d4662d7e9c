#include "generators/operators.h"

#include "generators/stages.h"

namespace tilewright {
namespace {

template <Operator Op>
OperatorEntry entry_for(const Op &defaults) {
    OperatorEntry entry{
        .info = Op::info, .parameters = {}, .define = [](const Image &input, std::vector<Expr> values) {
            return define(input, Args<Op>(std::move(values)));
        }};
    for_each_field<Op>([&](std::size_t, const auto &field) {
        entry.parameters.push_back({field.info, static_cast<double>(defaults.*field.member)});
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
