// An operator's parameters as Exprs and Images, each fixed or open, and checked against its declaration.
#pragma once

#include "generators/image.h"
#include "runtime/ops/declaration.h"

namespace tilewright {

/// A parameter that is an image: a kernel or a template.
struct Patch {
    Image image;
    std::vector<double> samples; ///< Row by row, if it is fixed and has one channel.

    /// One channel of f32.
    static Patch of(int width, const std::vector<double> &samples);
    /// A copy of the view's samples as they are now.
    static Patch of(const tw_view &view);
};

/// The value of one parameter: a number, or a patch.
struct Argument {
    Expr number;
    Patch patch;
};

/// Completes "it must be ...".
std::string describe(const Domain &domain);

/// `value`, checked against the field's domain: an f64 for a real field, and an i32 for any other.
Expr field_value(const OpInfo &op, const FieldInfo &field, const Expr &value);

template <Operator Op>
class Args {
public:
    /// Every parameter fixed, as in `op`.
    explicit Args(const Op &op) {
        for_each_field<Op>([&]<typename T>(std::size_t, const Field<Op, T> &field) {
            Argument &argument = values_.emplace_back();
            if constexpr (std::is_same_v<T, tw_view>) {
                argument.patch = Patch::of(op.*field.member);
            } else {
                argument.number =
                    field_value(Op::info, field.info, Expr(static_cast<double>(op.*field.member)));
            }
        });
    }

    /// In the order of the declaration, with numbers from field_value.
    explicit Args(std::vector<Argument> values) : values_(std::move(values)) {}

    /// A copy with one parameter left open: `Args(Canny{.high = 150}).with(&Canny::low, low)`.
    template <typename T>
    [[nodiscard]] Args with(T Op::*member, const Expr &value) const {
        Args result = *this;
        const auto [index, field] = find(member);
        result.values_[index].number = field_value(Op::info, field, value);
        return result;
    }
    [[nodiscard]] Args with(tw_view Op::*member, const Image &value) const {
        Args result = *this;
        result.values_[find(member).first].patch = {.image = value};
        return result;
    }

    template <typename T>
    const Expr &operator[](T Op::*member) const {
        return values_[find(member).first].number;
    }
    const Patch &operator[](tw_view Op::*member) const { return values_[find(member).first].patch; }

private:
    template <typename T>
    static std::pair<std::size_t, FieldInfo> find(T Op::*member) {
        std::pair<std::size_t, FieldInfo> found;
        for_each_field<Op>([&]<typename U>(std::size_t index, const Field<Op, U> &field) {
            if constexpr (std::is_same_v<T, U>) {
                if (field.member == member) {
                    found = {index, field.info};
                }
            }
        });
        return found;
    }

    std::vector<Argument> values_;
};

} // namespace tilewright
