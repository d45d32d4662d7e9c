// For test suites that run once for each operator.
#pragma once

#include "runtime/ops/all.h"

#include <gtest/gtest.h>

namespace tilewright::test {

template <typename... Ops>
testing::Types<Ops...> as_test_types(std::tuple<Ops...>);

using EachOperator = decltype(as_test_types(AllOperators{}));

} // namespace tilewright::test
