#include "tests/support/route.h"

#include <tilewright/tilewright.hpp>

namespace tilewright::test {

std::vector<tw_target> targets_of_route() {
    return {TW_CUDA};
}

tw_view shape_by_route(const AnyOperator &op, const tw_view &input, tw_target target) {
    tw_context context{.target = target};
    tw_view whole{};
    if (std::visit([&](const auto &one) { return shape(one, input, whole, &context); }, op) != TW_OK) {
        throw Error(context.error);
    }
    return whole;
}

void run_by_route(const AnyOperator &op, const tw_view &input, const tw_view &output, tw_context context) {
    if (std::visit([&](const auto &one) { return run(one, input, output, &context); }, op) != TW_OK) {
        throw Error(context.error);
    }
}

} // namespace tilewright::test
