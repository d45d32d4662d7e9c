#include "schedules/graph.h"

#include <fmt/format.h>
#include <numeric>
#include <ranges>

namespace tilewright {

using namespace ir;

std::string axis_name(int d) {
    return fmt::format("axis.{}", d);
}

Expr axis(int d) {
    return int_variable(axis_name(d));
}

bool Definition::is_pure_in(int d) const {
    return equal(at[d], axis(d));
}

Expr Definition::body() const {
    Exprs parts = at;
    parts.insert(parts.end(), values.begin(), values.end());
    parts.push_back(predicate);
    return bundle(parts);
}

Definition Definition::with_body(const Expr &body) const {
    const Exprs parts = unbundle(body);
    const auto first_value = parts.begin() + std::ssize(at);
    return {.at = {parts.begin(), first_value},
            .values = {first_value, parts.end() - 1},
            .predicate = parts.back(),
            .reduction = reduction};
}

std::vector<const Call *> Definition::reads() const {
    std::vector<const Call *> found;
    std::set<Expr, IRGraphDeepCompare> points;
    walk(body(), [&](const Expr &node) {
        const Call *call = as_read(node);
        if (call != nullptr && points.insert(read(Int(32), call->name, call->args)).second) {
            found.push_back(call);
        }
        return true;
    });
    return found;
}

Stmt reduction_loops(const Definition &definition, Stmt body) {
    for (const auto &[name, first, count] : definition.reduction) {
        body = loop(name, {first, first + count - 1}, body);
    }
    return body;
}

std::set<std::string> Stage::read_stages() const {
    std::set<std::string> names;
    for (const Definition &definition : definitions) {
        for (const Call *call : definition.reads()) {
            names.insert(call->name);
        }
    }
    names.erase(name);
    return names;
}

bool Stage::is_pure_in(int d) const {
    return std::ranges::all_of(definitions,
                               [d](const Definition &definition) { return definition.is_pure_in(d); });
}

bool Stage::is_pure() const {
    return std::ranges::all_of(std::views::iota(0, dimensions), [&](int d) { return is_pure_in(d); });
}

Type Stage::type_of(int value) const {
    return value < std::ssize(types) ? types[value] : temporaries[value - types.size()];
}

int Stage::point_bytes() const {
    return std::accumulate(types.begin(), types.end(), 0,
                           [](int bytes, Type type) { return bytes + type.bytes(); });
}

const Stage &Graph::operator[](const std::string &name) const {
    return *std::ranges::find(stages, name, &Stage::name);
}

std::vector<const Stage *> Graph::all() const {
    std::vector<const Stage *> pointers;
    std::ranges::transform(stages, std::back_inserter(pointers), [](const Stage &stage) { return &stage; });
    return pointers;
}

std::string buffer_name(const Stage &stage, int value) {
    return fmt::format("{}[{}]", stage.name, value);
}

Expr image_field(const Stage &stage, const char *field, int d) {
    return int_variable(fmt::format("{}.{}.{}", stage.name, field, d));
}

} // namespace tilewright
