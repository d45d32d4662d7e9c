// An operator's parameters as Exprs, each fixed or open, and checked against its declaration.
#pragma once

#include "generators/image.h"
#include "runtime/ops/declaration.h"

namespace tilewright {

/// Completes "it must be ...".
std::string describe(const Domain &domain);

/// `value`, checked against the field's domain: an f64 for a real field, and an i32 for any other.
Expr field_value(const OpInfo &op, const FieldInfo &field, const Expr &value);

template <Operator Op, typename Visit>
void for_each_field(Visit &&visit) {
    std::size_t index = 0;
    std::apply([&](const auto &...fields) { (visit(index++, fields), ...); }, Op::fields());
}

template <Operator Op>
class Args {
public:
    /// Every parameter fixed, as in `op`.
    Args(const Op &op) { // NOLINT(google-explicit-constructor)
        for_each_field<Op>([&](std::size_t, const auto &field) {
            values_.push_back(field_value(Op::info, field.info, Expr(static_cast<double>(op.*field.member))));
        });
    }

    /// From the results of field_value, in the order of the declaration.
    explicit Args(std::vector<Expr> values) : values_(std::move(values)) {}

    /// A copy with one parameter left open: `Args(Canny{.high = 150}).with(&Canny::low, low)`.
    template <typename T>
    [[nodiscard]] Args with(T Op::*member, const Expr &value) const {
        Args result = *this;
        find(member, [&](std::size_t index, const FieldInfo &field) {
            result.values_[index] = field_value(Op::info, field, value);
        });
        return result;
    }

    template <typename T>
    Expr operator[](T Op::*member) const {
        Expr value;
        find(member, [&](std::size_t index, const FieldInfo &) { value = values_[index]; });
        return value;
    }

private:
    template <typename T, typename Use>
    static void find(T Op::*member, Use use) {
        for_each_field<Op>([&]<typename U>(std::size_t index, const Field<Op, U> &field) {
            if constexpr (std::is_same_v<T, U>) {
                if (field.member == member) {
                    use(index, field.info);
                }
            }
        });
    }

    std::vector<Expr> values_;
};

} // namespace tilewright
