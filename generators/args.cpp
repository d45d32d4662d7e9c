#include "generators/args.h"

#include "generators/values.h"
#include "runtime/layout.h"

#include <cmath>
#include <fmt/format.h>

namespace tilewright {

Patch Patch::of(int width, const std::vector<double> &samples) {
    const std::vector<float> rounded(samples.begin(), samples.end());
    return of(tw_image(rounded.data(), TW_F32, width, static_cast<int>(samples.size()) / width, 1));
}

Patch Patch::of(const tw_view &view) {
    if (view.data == nullptr) {
        return {};
    }
    runtime::Layout given = runtime::Layout::of(view);
    given.extent[runtime::Layout::batch] = 1;
    Halide::Buffer<> copy(halide_type(view.type), view.width, view.height, view.channels);
    runtime::Layout packed = given.packed(true);
    packed.data = static_cast<char *>(copy.data());
    given.copy_to(packed);

    Patch patch{.image = Image{Func(), view.width, view.height, view.channels}.with(
                    "patch", copy(vars::x, vars::y, vars::c))};
    if (view.type == TW_F32 && view.channels == 1) {
        patch.samples.assign(copy.as<float>().begin(), copy.as<float>().end());
    }
    return patch;
}

std::string describe(const Domain &domain) {
    using enum Domain::Kind;
    switch (domain.kind) {
    case choice:
        return fmt::format("one of {}", fmt::join(domain.choices, ", "));
    case weights:
        return "an image of one channel";
    case image:
        return "an image of the input's type and channels";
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
    Expr converted = number;
    Expr condition = number >= Expr(domain.min) && number <= Expr(domain.max);
    if (domain.kind != real) {
        converted = saturate(Halide::Int(32), number);
        condition = condition && Halide::cast<double>(converted) == number;
    }
    if (domain.kind == odd || domain.kind == odd_or_zero) {
        condition = condition && (converted % 2 == 1 || (domain.kind == odd_or_zero && converted == 0));
    }
    const std::string message =
        fmt::format("{}: {} is {{}}; it must be {}", op.name, field.name, describe(domain));
    Expr result = checked(converted, condition, message, {number});
    return fixed(result) ? Halide::Internal::simplify(result) : result;
}

} // namespace tilewright
