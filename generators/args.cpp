#include "generators/args.h"

#include "generators/values.h"

#include <cmath>
#include <fmt/format.h>

namespace tilewright {

std::string describe(const Domain &domain) {
    using enum Domain::Kind;
    switch (domain.kind) {
    case choice:
        return fmt::format("one of {}", fmt::join(domain.choices, ", "));
    case odd_or_zero:
        return fmt::format("0 or an odd number up to {}", domain.max);
    case odd:
        return fmt::format("an odd number from {} to {}", domain.min, domain.max);
    case integer:
        return fmt::format("a whole number from {} to {}", domain.min, domain.max);
    case real:
        break;
    }
    return std::isinf(domain.min) ? "a number"
                                  : fmt::format("a number from {} to {}", domain.min, domain.max);
}

Expr field_value(const OpInfo &op, const FieldInfo &field, const Expr &value) {
    using enum Domain::Kind;
    const Domain &domain = field.domain;
    const Expr number = Halide::cast<double>(value);
    Expr result = number;
    Expr valid = number >= Expr(domain.min) && number <= Expr(domain.max);
    if (domain.kind != real) {
        result = saturate(Halide::Int(32), number);
        valid = valid && Halide::cast<double>(result) == number;
    }
    if (domain.kind == odd || domain.kind == odd_or_zero) {
        valid = valid && (result % 2 == 1 || (domain.kind == odd_or_zero && result == 0));
    }
    const std::string message =
        fmt::format("{}: {} is {{}}; it must be {}", op.name, field.name, describe(domain));
    result = checked(result, valid, message, {number});
    return fixed(result) ? Halide::Internal::simplify(result) : result;
}

} // namespace tilewright
