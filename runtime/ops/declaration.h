// How an operator is declared: a struct of its parameters, with a description that every front end reads.
#pragma once

#include "runtime/abi.h"
#include "runtime/names.h"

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
    enum class Kind : std::uint8_t { real, integer, odd, odd_or_zero, choice };

    Kind kind = Kind::real;
    double min = -std::numeric_limits<double>::infinity();
    double max = std::numeric_limits<double>::infinity();
    std::span<const char *const> choices; ///< The word for each value from 0.

    static constexpr Domain any() { return {}; }
    static constexpr Domain between(Kind kind, double min, double max) {
        return {.kind = kind, .min = min, .max = max, .choices = {}};
    }
    static constexpr Domain one_of(std::span<const char *const> words) {
        return {
            .kind = Kind::choice, .min = 0, .max = static_cast<double>(words.size() - 1), .choices = words};
    }
};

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

} // namespace tilewright
