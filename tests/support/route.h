// One operator by whichever route the program links: the compiler, or the prebuilt library. Failures throw
// Error.
#pragma once

#include "tests/support/pixels.h"

#include <variant>

namespace tilewright::test {

template <typename... Ops>
std::variant<Ops...> as_variant(std::tuple<Ops...>);
using AnyOperator = decltype(as_variant(AllOperators{}));

/// The targets for which this route is tested.
std::vector<tw_target> targets_of_route();

tw_view shape_by_route(const AnyOperator &op, const tw_view &input, tw_target target);
void run_by_route(const AnyOperator &op, const tw_view &input, const tw_view &output, tw_context context);

} // namespace tilewright::test
