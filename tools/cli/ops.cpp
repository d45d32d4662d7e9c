// `ops`. Its output is also the operator reference in docs/.
#include "compiler/text/functions.h"
#include "generators/operators.h"
#include "tools/cli/commands.h"

#include <fmt/format.h>

namespace tilewright::cli {
namespace {

std::string with_default(const OperatorEntry::Parameter &parameter) {
    if (parameter.required) {
        return parameter.name;
    }
    const auto choices = parameter.domain.choices;
    return choices.empty() ? fmt::format("{}={}", parameter.name, parameter.default_value)
                           : fmt::format("{}={}", parameter.name,
                                         choices[static_cast<std::size_t>(parameter.default_value)]);
}

} // namespace

int list_operators() {
    fmt::print(
        "# Operators\n\nThis is what `tilewright ops` prints. Integer results are exact. A float result lies "
        "within its\n"
        "tolerance of the exact one, as a share of the largest result that the input's range allows.\n");
    for (const OperatorEntry &op : operators()) {
        std::vector<std::string> parameters;
        std::ranges::transform(op.parameters, std::back_inserter(parameters), with_default);
        fmt::print("\n## `{}({})`\n\n{}\nOpenCV: `{}`. Float tolerance: {}.\n{}", op.info.name,
                   fmt::join(parameters, ", "), op.info.summary, op.info.opencv, op.info.float_tolerance,
                   parameters.empty() ? "" : "\n");
        for (const auto &parameter : op.parameters) {
            fmt::print("- `{}`: {}. It is {}.\n", parameter.name, parameter.help, describe(parameter.domain));
        }
    }
    fmt::print("\n## Functions\n\n`{}`\n", fmt::join(text::function_names(), "`, `"));
    return 0;
}

} // namespace tilewright::cli
