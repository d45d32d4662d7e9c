#pragma once

#include "compiler/text/source.h"

#include <cstdint>

namespace tilewright::text {

struct Token {
    enum class Kind : std::uint8_t {
        whole_number,
        real_number,
        name,
        parameter,
        symbol,
        end_of_statement,
        end
    };

    Kind kind;
    std::size_t at;
    std::string word;
    double number = 0;
};

/// Ends with an `end` token. A line break ends a statement, unless it is inside brackets, follows a sign or
/// comes before a `|`.
std::vector<Token> tokenise(const Source &source);

} // namespace tilewright::text
