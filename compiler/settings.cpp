#include "compiler/settings.h"

#include "compiler/text/source.h"
#include "generators/error.h"
#include "schedules/estimates.h"

#include <charconv>
#include <fmt/format.h>

namespace tilewright {

double setting_value(const Algorithm::Scalar &scalar, const std::string &setting) {
    const auto word = std::ranges::find(scalar.choices, text::lower_case(setting));
    if (word != scalar.choices.end()) {
        return static_cast<double>(word - scalar.choices.begin());
    }
    double value = 0;
    const char *end = setting.data() + setting.size();
    const auto [stop, error] = std::from_chars(setting.data(), end, value);
    if (error != std::errc() || stop != end || scalar.choices.size() > 2) {
        throw UsageError(fmt::format(
            "${} cannot be `{}`; it must be {}", scalar.name, setting,
            scalar.choices.empty() ? "a number" : fmt::format("one of {}", fmt::join(scalar.choices, ", "))));
    }
    return value;
}

double value_in(const Graph &graph, const Arguments &call, const Expr &e) {
    std::map<std::string, Expr> values;
    for (std::size_t i = 0; i < graph.scalars.size(); ++i) {
        values[graph.scalars[i].name()] =
            ir::simplify(Halide::cast(graph.scalars[i].type(), Expr(call.scalars.at(i))));
    }
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
        for (int d = 0; const int side : call.sizes.at(i)) {
            values[fmt::format("{}.image.{}", graph.inputs[i].name(), d++)] = side;
        }
    }
    return Estimates(graph, Estimates::default_side, Estimates::default_side, values)(e);
}

std::size_t variant_for(const std::vector<Algorithm> &variants, const Arguments &call) {
    return std::ranges::find_if(variants.begin(), variants.end() - 1,
                                [&](const Algorithm &variant) {
                                    const int channels = variant.inputs[0].channels;
                                    if (channels != 0 && channels != call.sizes.at(0)[2]) {
                                        return false;
                                    }
                                    const Graph graph = read_graph(variant);
                                    return value_in(graph, call, graph.guard) == 1;
                                }) -
           variants.begin();
}

} // namespace tilewright
