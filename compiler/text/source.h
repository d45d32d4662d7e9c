// Pipeline text, and errors that point into it.
#pragma once

#include <string>
#include <vector>

namespace tilewright::text {

inline constexpr std::size_t max_bytes = std::size_t{1} << 20;
inline constexpr int max_nesting = 64;
/// Operators, functions and arithmetic signs together.
inline constexpr int max_operations = 1000;
inline constexpr int max_operator_calls = 100;
inline constexpr std::size_t max_name_length = 48;

struct Source {
    std::string text;
    std::string origin = "pipeline"; ///< What errors call it.

    /// `argument` is pipeline text, or the name of a .tw file that holds it.
    static Source from_argument(const std::string &argument);

    /// Throws a UsageError with the line, the column and a caret under byte `at`.
    [[noreturn]] void fail(std::size_t at, const std::string &message) const;
};

std::string lower_case(std::string word);

/// "did you mean X?" if one of `known` is close to `word`, and otherwise `fallback`.
std::string suggest(const std::string &word, const std::vector<std::string> &known,
                    const std::string &fallback);

} // namespace tilewright::text
