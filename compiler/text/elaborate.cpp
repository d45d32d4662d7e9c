#include "compiler/text/elaborate.h"

#include "compiler/text/functions.h"
#include "generators/args.h"
#include "generators/error.h"
#include "generators/operators.h"
#include "runtime/program.h"

#include <fmt/format.h>

namespace tilewright::text {
namespace {

using Kind = Node::Kind;

template <typename Items, typename Name>
std::vector<std::string> names_of(const Items &items, Name name) {
    std::vector<std::string> names;
    for (const auto &item : items) {
        names.emplace_back(std::invoke(name, item));
    }
    return names;
}

/// A list, or a list times or over a number.
bool is_matrix(const Node &node) {
    const bool scales = node.kind == Kind::sign && (node.word == "*" || node.word == "/");
    return node.kind == Kind::list || (scales && node.operands[0].kind == Kind::list);
}

class Elaborator {
public:
    Elaborator(const Script &script, const Ports &ports, Forks &forks)
        : script_(script), ports_(ports), forks_(forks) {}

    Algorithm run() {
        if (ports_.inputs.size() + ports_.outputs.size() >= runtime::max_images) {
            throw UsageError(
                fmt::format("a pipeline may have {} inputs and outputs together; split it into several",
                            runtime::max_images));
        }
        for (const auto &[name, format] : ports_.inputs) {
            if (values_.contains(name) || name == main_output) {
                throw UsageError(fmt::format("the name {} is taken; give the input another", name));
            }
            const Halide::ImageParam input(halide_type(format.type), 3, name);
            values_[name] = Value::of(image(input, format.channels));
            algorithm_.inputs.push_back({input.parameter(), format.channels});
        }
        Value result;
        for (const Node &statement : script_.statements) {
            result = evaluate(statement);
            if (!statement.label.empty()) {
                values_[statement.label] = result = result.staged(statement.label);
                definitions_[statement.label] = &statement;
            } else if (&statement != &script_.statements.back()) {
                fail(statement, "nothing uses this line; name it, as in a = ..., or end it with | to go on");
            }
        }
        add_output(main_output, result, script_.statements.back());
        for (const std::string &name : ports_.outputs) {
            if (!definitions_.contains(name)) {
                throw UsageError(
                    fmt::format("the pipeline has no value named {} to write; {}", name,
                                suggest(name, known_values(), "name one, as in " + name + " = gray")));
            }
            add_output(name, values_.at(name), *definitions_.at(name));
        }
        algorithm_.guard = forks_.guard();
        return algorithm_;
    }

private:
    [[noreturn]] void fail(const Node &node, const std::string &message) const {
        script_.source.fail(node.at, message);
    }

    /// Runs `step`, and points its errors at `node`.
    template <typename Step>
    [[nodiscard]] auto at(const Node &node, Step step) const -> decltype(step()) {
        try {
            return step();
        } catch (const UsageError &error) {
            fail(node, error.what());
        }
    }

    [[nodiscard]] std::vector<std::string> known_values() const {
        return names_of(values_, [](const auto &entry) { return entry.first; });
    }

    void add_output(const std::string &name, const Value &value, const Node &node) {
        if (std::ranges::count(algorithm_.outputs, name, &Algorithm::Output::name) +
                std::ranges::count(ports_.inputs, name, &Ports::Input::name) !=
            0) {
            throw UsageError(
                fmt::format("{} is an input or an output already; give the value another name", name));
        }
        algorithm_.outputs.push_back({name, at(node, [&] { return value.image("result"); })});
    }

    Value evaluate(const Node &node) {
        switch (node.kind) {
        case Kind::whole_number:
        case Kind::real_number:
            return Value::number(node.number, node.kind == Kind::whole_number);
        case Kind::parameter:
            return open_parameter(node, nullptr, nullptr);
        case Kind::list:
            fail(node, "a list cannot stand here; give a single number");
        case Kind::pipe:
            return call(node.operands[1], evaluate(node.operands[0]));
        case Kind::name:
            if (const auto named = values_.find(node.word); named != values_.end()) {
                return named->second;
            }
            break;
        case Kind::sign:
        case Kind::call:
            break;
        }
        return call(node, std::nullopt);
    }

    /// An open parameter is a double in C, unless it only ever gives whole-numbered fields.
    Value open_parameter(const Node &node, const OpInfo *op, const FieldInfo *field) {
        auto scalar = std::ranges::find(algorithm_.scalars, node.word, &Algorithm::Scalar::name);
        if (scalar == algorithm_.scalars.end()) {
            Algorithm::Scalar added{.value = Halide::Parameter(Halide::Float(64), false, 0, "$" + node.word),
                                    .name = node.word,
                                    .c_type = Halide::Int(32),
                                    .help = "A number in the pipeline's arithmetic.",
                                    .choices = {}};
            if (field != nullptr) {
                added.help = fmt::format("{} of {}, {}. {}.", field->name, op->name, describe(field->domain),
                                         field->help);
                added.choices = field->domain.choices;
            }
            scalar = algorithm_.scalars.insert(scalar, added);
        }
        if (field == nullptr || field->domain.kind == Domain::Kind::real) {
            scalar->c_type = Halide::Float(64);
        }
        Value value;
        value.expr = Halide::Internal::Variable::make(Halide::Float(64), scalar->value.name(), scalar->value);
        return value;
    }

    Value call(const Node &node, const std::optional<Value> &piped) {
        if (const OperatorEntry *op = find_operator(node.word)) {
            return call_operator(node, *op, piped);
        }
        std::vector<std::string> known = function_names();
        if (node.kind != Kind::sign && std::ranges::count(known, node.word) == 0) {
            const bool may_be_value = node.kind == Kind::name && !piped;
            const auto more = names_of(operators(), [](const OperatorEntry &op) { return op.info.name; });
            known.insert(known.begin(), more.begin(), more.end());
            if (may_be_value) {
                const auto values = known_values();
                known.insert(known.begin(), values.begin(), values.end());
            }
            fail(node, fmt::format("there is no {} named {}; {}",
                                   may_be_value ? "value or operator" : "operator", node.word,
                                   suggest(node.word, known,
                                           may_be_value ? "define it on an earlier line, or bind it with --in"
                                                        : "`tilewright ops` lists them")));
        }
        std::vector<Value> operands;
        if (piped) {
            operands.push_back(*piped);
        }
        for (const Node &operand : node.operands) {
            if (!operand.label.empty()) {
                script_.source.fail(operand.label_at,
                                    fmt::format("{} takes its values in order, with no names; to "
                                                "compare, write ==",
                                                node.word));
            }
            operands.push_back(evaluate(operand));
        }
        // As the first stage of a chain, as in `f32 | sobel(dx=1)`.
        if (operands.empty()) {
            operands.push_back(values_.at(main_input));
        }
        const Value result = at(node, [&] { return apply_function(node.word, operands); });
        // Functions repeat their operands, which would make nested ones grow without bound.
        return node.kind == Kind::sign && node.word != "/" ? result : result.staged("arithmetic");
    }

    /// In match_template(a), `a` is the template, and in match_template(a, b) it is the image.
    [[nodiscard]] bool may_start_with_source(const Node &node, const OperatorEntry &op) const {
        if (op.parameters.empty() || !op.parameters[0].domain.is_image()) {
            return node.operands[0].kind != Kind::parameter;
        }
        return std::ranges::any_of(std::span(node.operands).subspan(1), [&](const Node &other) {
            const bool is_word =
                other.kind == Kind::parameter || (other.kind == Kind::name && !values_.contains(other.word));
            return other.label == op.parameters[0].name ||
                   (&other == &node.operands[1] && other.label.empty() && !is_word);
        });
    }

    Value call_operator(const Node &node, const OperatorEntry &op, std::optional<Value> source) {
        if (++operator_calls_ > max_operator_calls) {
            fail(node,
                 fmt::format("the pipeline calls more than the limit of {} operators; split it into several",
                             max_operator_calls));
        }
        std::vector<Argument> arguments(op.parameters.size());
        std::vector<bool> given(arguments.size());
        std::size_t position = 0;
        for (const Node &argument : node.operands) {
            std::optional<Value> value;
            if (!source && &argument == node.operands.data() && argument.label.empty() &&
                may_start_with_source(node, op)) {
                value = evaluate(argument);
                if (value->is_image()) {
                    source = value;
                    continue;
                }
            }
            const std::size_t index = find_parameter(op, argument, position);
            if (given[index]) {
                fail(argument, fmt::format("{} is given twice; remove one", op.parameters[index].name));
            }
            given[index] = true;
            if (const FieldInfo &field = op.parameters[index]; field.domain.is_image()) {
                arguments[index].patch = patch_value(argument, field);
            } else {
                arguments[index].number = argument_value(argument, value, op, field);
            }
        }
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const auto &parameter = op.parameters[i];
            if (!given[i] && parameter.required) {
                fail(node,
                     fmt::format("{0} needs {1}; add it, as in {0}({1}=...)", op.info.name, parameter.name));
            }
            if (!given[i]) {
                arguments[i].number = field_value(op.info, parameter, Expr(parameter.default_value));
            }
        }
        return at(node, [&] {
            return Value::of(
                op.define(source.value_or(values_.at(main_input)).image("operand"), arguments, forks_));
        });
    }

    std::size_t find_parameter(const OperatorEntry &op, const Node &argument, std::size_t &position) const {
        const auto names = names_of(op.parameters, &FieldInfo::name);
        const std::string all =
            names.empty() ? "it takes none" : fmt::format("it takes {}", fmt::join(names, ", "));
        if (argument.label.empty()) {
            if (position == names.size()) {
                fail(argument, fmt::format("{} has no further parameter; {}", op.info.name, all));
            }
            return position++;
        }
        const auto found = std::ranges::find(names, argument.label);
        if (found == names.end()) {
            script_.source.fail(argument.label_at,
                                fmt::format("{} has no parameter named {}; {}", op.info.name, argument.label,
                                            suggest(argument.label, names, all)));
        }
        return found - names.begin();
    }

    double fixed_number(const Node &node) {
        const Value value = evaluate(node);
        const auto number = value.is_image() ? std::nullopt : fixed(value.expr);
        if (!number || !node.label.empty()) {
            fail(node,
                 "a list holds fixed numbers; to leave it open, bind an image with --in and give its name");
        }
        return *number;
    }

    Patch patch_value(const Node &argument, const FieldInfo &field) {
        if (!is_matrix(argument)) {
            const Value value = evaluate(argument);
            if (!value.is_image()) {
                fail(argument,
                     fmt::format("{} must be an image that --in binds, or a list such as [[1, 2], [3, 4]]",
                                 field.name));
            }
            // The planner would otherwise take it for as large as the main input.
            if (const auto *width = value.width.as<Halide::Internal::Variable>();
                width != nullptr && width->param.name() != main_input) {
                constexpr int usual_side = 9;
                for (const int d : {0, 1}) {
                    Halide::Parameter(width->param).set_extent_constraint_estimate(d, usual_side);
                }
            }
            return {.image = at(argument, [&] { return value.image("patch"); })};
        }
        const Node &list = argument.kind == Kind::list ? argument : argument.operands[0];
        const double factor = argument.kind == Kind::list ? 1 : fixed_number(argument.operands[1]);
        const bool nested = !list.operands.empty() && list.operands[0].kind == Kind::list;
        const std::span rows = nested ? std::span(list.operands) : std::span(&list, 1);
        std::vector<double> samples;
        for (const Node &row : rows) {
            if (row.kind != Kind::list || row.operands.empty() ||
                row.operands.size() != rows[0].operands.size()) {
                fail(row, "each row must be a list as long as the first, as in [[1, 2], [3, 4]]");
            }
            for (const Node &item : row.operands) {
                samples.push_back(argument.word == "/" ? fixed_number(item) / factor
                                                       : fixed_number(item) * factor);
            }
        }
        return Patch::of(static_cast<int>(rows[0].operands.size()), samples);
    }

    Expr argument_value(const Node &argument, std::optional<Value> value, const OperatorEntry &op,
                        const FieldInfo &field) {
        const std::vector<std::string> choices(field.domain.choices.begin(), field.domain.choices.end());
        const auto choice = std::ranges::find(choices, argument.word);
        if (argument.kind == Kind::parameter) {
            value = open_parameter(argument, &op.info, &field);
        } else if (argument.kind == Kind::name && choice != choices.end()) {
            value = Value::number(static_cast<double>(choice - choices.begin()), true);
        } else if (!choices.empty() && !values_.contains(argument.word) &&
                   // A number for a word would silently differ from OpenCV's constants, except for 0 and 1 as
                   // truths.
                   (argument.kind == Kind::name || choices.size() > 2)) {
            fail(argument,
                 fmt::format("{} cannot be {}; {}", field.name, argument.word,
                             suggest(argument.word, choices, "it must be " + describe(field.domain))));
        } else if (!value) {
            value = evaluate(argument);
        }
        if (value->is_image()) {
            fail(argument,
                 fmt::format("{} is an image here, but must be {}", field.name, describe(field.domain)));
        }
        return at(argument, [&] { return field_value(op.info, field, value->expr); });
    }

    const Script &script_;
    const Ports &ports_;
    Forks &forks_;
    Algorithm algorithm_;
    std::map<std::string, Value> values_;
    std::map<std::string, const Node *> definitions_;
    int operator_calls_ = 0;
};

} // namespace

Algorithm elaborate(const Script &script, const Ports &ports, Forks &forks) {
    return Elaborator(script, ports, forks).run();
}

} // namespace tilewright::text
