// How an operator is declared: a struct of its parameters, with a description that every front end reads.
#pragma once

#include "../abi.h"
#include "../names.h"

#include <cstdint>
#include <limits>
#include <span>
#include <tuple>

namespace tilewright {

struct OpInfo {
    const char *name;
    const char *summary;
    const char *opencv; ///< The counterpart whose pixels it gives.
    /// How far a float result may lie from the exact one, as a share of the largest that the input allows.
    double float_tolerance;
};

/// The values that a parameter accepts.
struct Domain {
    enum class Kind : std::uint8_t {
        real,
        integer,
        odd,
        odd_or_zero,
        choice,
        weights, ///< An image of one channel, which is f32 in the library.
        image    ///< An image of the input's type and channels.
    };

    Kind kind = Kind::real;
    double min = -std::numeric_limits<double>::infinity();
    double max = std::numeric_limits<double>::infinity();
    std::span<const char *const> choices; ///< The word for each value from 0.

    [[nodiscard]] constexpr bool is_image() const { return kind == Kind::weights || kind == Kind::image; }

    static constexpr Domain of_kind(Kind kind) { return {.kind = kind, .choices = {}}; }
    static constexpr Domain any() { return {}; }
    static constexpr Domain between(Kind kind, double min, double max) {
        return {.kind = kind, .min = min, .max = max, .choices = {}};
    }
    static constexpr Domain one_of(std::span<const char *const> words) {
        return {
            .kind = Kind::choice, .min = 0, .max = static_cast<double>(words.size() - 1), .choices = words};
    }
};

/// The limit on the side of any window or kernel.
inline constexpr int largest_window = 16383;

inline constexpr std::array truth_names{"false", "true"};

struct FieldInfo {
    const char *name;
    Domain domain;
    const char *help;
    bool required = false; ///< OpenCV has no default for it, so pipeline text must give it.
};

template <typename Op, typename T>
struct Field {
    T Op::*member;
    FieldInfo info;
};

template <typename Op, typename T>
constexpr Field<Op, T> field(T Op::*member, const char *name, Domain domain, const char *help) {
    return {member, {.name = name, .domain = domain, .help = help}};
}

template <typename Op, typename T>
constexpr Field<Op, T> required_field(T Op::*member, const char *name, Domain domain, const char *help) {
    return {member, {.name = name, .domain = domain, .help = help, .required = true}};
}

/// The fields of an operator that has the members `border` and `border_value`.
template <typename Op>
constexpr auto border_fields() {
    return std::tuple{
        field(&Op::border, "border", Domain::one_of(border_names), "What lies beyond the edge"),
        field(&Op::border_value, "border_value", Domain::any(), "The value of a constant border")};
}

template <typename Op>
concept Operator = requires {
    Op::info;
    Op::fields();
};

/// Calls visit(index, field) for each field in turn.
template <Operator Op, typename Visit>
constexpr void for_each_field(Visit &&visit) {
    std::size_t index = 0;
    std::apply([&](const auto &...fields) { (visit(index++, fields), ...); }, Op::fields());
}

} // namespace tilewright
