// The syntax tree of pipeline text. docs/pipeline-text.md has the grammar.
#pragma once

#include "compiler/text/source.h"

#include <cstdint>

namespace tilewright::text {

struct Node {
    enum class Kind : std::uint8_t {
        whole_number,
        real_number,
        name,
        parameter, ///< $word
        list,      ///< [operands]
        call,      ///< word(operands)
        sign,      ///< An arithmetic sign with one or two operands.
        pipe       ///< operands[0] | operands[1], which is a name or a call.
    };

    Kind kind = Kind::name;
    std::size_t at = 0; ///< The byte to which errors point.
    std::string word;   ///< In lower case.
    double number = 0;
    std::vector<Node> operands;

    /// In `label = value`, as an argument or as a statement.
    std::string label;
    std::size_t label_at = 0;
};

struct Script {
    Source source;
    std::vector<Node> statements; ///< At least one.
};

Script parse(Source source);

} // namespace tilewright::text
