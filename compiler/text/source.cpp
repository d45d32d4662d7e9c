#include "compiler/text/source.h"

#include "compiler/files.h"
#include "generators/error.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <utility>

namespace tilewright::text {
namespace {

std::size_t edit_distance(const std::string &a, const std::string &b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t best =
                std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
            diagonal = std::exchange(row[j], best);
        }
    }
    return row.back();
}

std::size_t count_characters(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
}

} // namespace

Source Source::from_argument(const std::string &argument) {
    if (argument.find_first_of("\n#") != std::string::npos || !lower_case(argument).ends_with(".tw")) {
        return {.text = argument};
    }
    return {.text = read_text_file(argument, max_bytes + 1), .origin = argument};
}

void Source::fail(std::size_t at, const std::string &message) const {
    constexpr std::size_t shown = 60;
    const std::string_view before = std::string_view(text).substr(0, at);
    const std::size_t start = before.find_last_of("\r\n") + 1;
    const std::size_t from = std::max(start, at - std::min(at, shown));
    std::string excerpt = text.substr(from, std::min(text.find_first_of("\r\n", at), at + shown) - from);
    std::ranges::replace_if(excerpt, [](unsigned char byte) { return byte < ' '; }, ' ');
    const auto line = 1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
    throw UsageError(fmt::format("{}, line {}, column {}: {}\n  {}\n  {:>{}}", origin, line,
                                 count_characters(before.substr(start)) + 1, message, excerpt, '^',
                                 count_characters(before.substr(from)) + 1));
}

std::string lower_case(std::string word) {
    std::ranges::transform(word, word.begin(), [](char c) {
        return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    });
    return word;
}

std::string suggest(const std::string &word, const std::vector<std::string> &known,
                    const std::string &fallback) {
    const auto distance = [&](const std::string &other) {
        const bool prefix =
            std::min(word.size(), other.size()) > 3 && (other.starts_with(word) || word.starts_with(other));
        return std::min(edit_distance(word, other), prefix ? 2 : word.size() + other.size());
    };
    const auto best = std::ranges::min_element(known, {}, distance);
    const bool close =
        best != known.end() && distance(*best) <= std::min<std::size_t>((word.size() + 1) / 2, 2);
    return close ? fmt::format("did you mean {}?", *best) : fallback;
}

} // namespace tilewright::text
