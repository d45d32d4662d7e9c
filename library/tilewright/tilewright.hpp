// The operator library, for C++20:
//
//     tilewright::run(tilewright::Gaussian{.size = 5}, input, output);
//
// Each function returns what its C counterpart does, and leaves a message in the context if it fails.
#pragma once

#include "runtime/ops/all.h"
#include "tilewright.h"

#include <string_view>

namespace tilewright {
namespace detail {

/// The C functions that run the operator, give its shape and give its window.
template <Operator Op>
constexpr auto functions_of() {
#define TW_IF_NAMED(op)                                                                                      \
    if constexpr (std::string_view(Op::info.name) == #op) {                                                  \
        return std::tuple{&tw_##op, &tw_##op##_shape, &tw_##op##_window};                                    \
    }
    TW_OPERATORS(TW_IF_NAMED)
#undef TW_IF_NAMED
}

/// The fields that are views, as pointers, or else the others.
template <bool Views, typename Op>
auto members_of(Op &op) {
    const auto take = [](auto &member) {
        if constexpr (std::is_same_v<std::remove_cvref_t<decltype(member)>, tw_view> != Views) {
            return std::tuple{};
        } else if constexpr (Views) {
            return std::tuple{&member};
        } else {
            return std::tuple{member};
        }
    };
    return std::apply([&](const auto &...fields) { return std::tuple_cat(take(op.*fields.member)...); },
                      op.fields());
}

template <std::size_t Function, typename Op, typename Input, typename Output>
tw_status call(Op &op, Input &input, Output &output, tw_context *context) {
    return std::apply(std::get<Function>(functions_of<std::remove_const_t<Op>>()),
                      std::tuple_cat(std::tuple{context, &input}, members_of<true>(op), members_of<false>(op),
                                     std::tuple{&output}));
}

} // namespace detail

/// Computes `output`, which is the whole result or any rectangle of it.
template <Operator Op>
[[nodiscard]] tw_status run(const Op &op, const tw_view &input, const tw_view &output,
                            tw_context *context = nullptr) {
    return detail::call<0>(op, input, output, context);
}

/// Sets `output` to a packed view of the whole result, whose data is then yours to set.
template <Operator Op>
[[nodiscard]] tw_status shape(const Op &op, const tw_view &input, tw_view &output,
                              tw_context *context = nullptr) {
    return detail::call<1>(op, input, output, context);
}

/// Sets the rectangle of `input` to the window that the rectangle of `output` needs.
template <Operator Op>
[[nodiscard]] tw_status window(Op op, tw_view &input, const tw_view &output, tw_context *context = nullptr) {
    return detail::call<2>(op, input, output, context);
}

} // namespace tilewright
