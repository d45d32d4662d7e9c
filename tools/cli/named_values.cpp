#include "compiler/text/source.h"
#include "generators/error.h"
#include "tools/cli/commands.h"

#include <algorithm>
#include <fmt/format.h>
#include <regex>

namespace tilewright::cli {

std::vector<std::pair<std::string, std::string>>
named_values(const char *option, const std::vector<std::string> &words, bool needs_value) {
    std::vector<std::pair<std::string, std::string>> pairs;
    for (const std::string &word : words) {
        const std::size_t equals = std::min(word.find('='), word.size());
        const std::size_t start = word.starts_with('$') ? 1 : 0;
        const std::string name = text::lower_case(word.substr(start, equals - start));
        const std::string value = word.substr(std::min(equals + 1, word.size()));
        if (name.size() > text::max_name_length || !std::regex_match(name, std::regex("[a-z_]\\w*")) ||
            (needs_value && value.empty())) {
            throw UsageError(
                fmt::format("{} takes NAME=VALUE, with a name from the pipeline, not `{}`", option, word));
        }
        if (std::ranges::any_of(pairs, [&](const auto &pair) { return pair.first == name; })) {
            throw UsageError(fmt::format("{} has {} twice; remove one", option, name));
        }
        pairs.emplace_back(name, value);
    }
    return pairs;
}

} // namespace tilewright::cli
