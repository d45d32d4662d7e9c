// From Halide Funcs to the stage graph.
#include "generators/error.h"
#include "generators/values.h"
#include "runtime/hooks.h"
#include "schedules/graph.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace ir;

/// Halide numbers the Funcs of a process to keep their names apart. This takes the numbers off again.
std::string stem(std::string name) {
    name = name.substr(0, name.find('$'));
    if (name.starts_with("lambda_") && name.find_last_not_of("0123456789") == std::strlen("lambda")) {
        return "lambda";
    }
    const bool unnamed = name.size() > 1 && name.find_first_not_of("0123456789", 1) == std::string::npos;
    return unnamed ? name.substr(0, 1) : name;
}

/// Turns the error call of a `require` into one that our runtime prints.
Expr refusal(const Call &error) {
    const Expr &message = error.args.back();
    const Call *words = Call::as_intrinsic(message, {Call::stringify});
    std::string format;
    Exprs values;
    for (const Expr &part : words != nullptr ? words->args : Exprs{message}) {
        if (const auto *text = part.as<StringImm>()) {
            format += replace_all(replace_all(text->value, "%", "%%"), "\n", "");
        } else if (values.size() < runtime::reject_values && !part.type().is_handle()) {
            format += "%.10g";
            values.push_back(cast<double>(part));
        }
    }
    return reject(format, values);
}

class Reader {
public:
    Reader(const Algorithm &algorithm, bool regular) : regular_(regular) {
        for (const auto &scalar : algorithm.scalars) {
            graph_.scalars.push_back(scalar.value);
        }
        for (const auto &output : algorithm.outputs) {
            unique(output.name);
        }
        int image = 0;
        for (const auto &[buffer, channels] : algorithm.inputs) {
            graph_.inputs.push_back(buffer);
            Stage input;
            input.name = images_[buffer.name()] = buffer.name();
            unique(input.name);
            input.kind = Stage::Kind::input;
            input.dimensions = std::max(buffer.dimensions(), 2);
            input.types = {buffer.type()};
            input.image = image++;
            input.channels = channels;
            graph_.stages.push_back(input);
        }
        for (const auto &output : algorithm.outputs) {
            add_output(output, image++);
        }
        graph_.work_window = algorithm.work_window;
        graph_.guard = common_subexpression_elimination(prepare(algorithm.guard));
    }

    Graph take() { return std::move(graph_); }

private:
    std::string unique(const std::string &name) {
        const int count = ++counts_[name];
        return count == 1 ? name : fmt::format("{}#{}", name, count);
    }

    /// An output is a copy of its Func, so that nothing reads it and it covers just the caller's rectangle.
    void add_output(const Algorithm::Output &output, int image) {
        const Func &func = output.image.func;
        Stage stage;
        stage.name = output.name;
        stage.kind = Stage::Kind::output;
        stage.dimensions = std::max(func.dimensions(), 2);
        stage.types = func.types();
        stage.image = image;
        stage.channels = output.fixed_channels();
        for (const Expr &size : {output.image.width, output.image.height, output.image.channels}) {
            stage.size.push_back(size.defined() ? prepare(size) : size);
        }
        const Exprs at = axes(stage.dimensions);
        Exprs source(at.begin(), at.begin() + func.dimensions());
        stage.definitions = {{at, {prepare(Call::make(func.function(), source))}, const_true(), {}}};
        graph_.stages.push_back(stage);
    }

    static Exprs axes(int dimensions) {
        Exprs at;
        for (int d = 0; d < dimensions; ++d) {
            at.push_back(axis(d));
        }
        return at;
    }

    static std::map<std::string, Expr> axis_names(const Function &function) {
        std::map<std::string, Expr> renamed;
        for (int d = 0; d < function.dimensions(); ++d) {
            renamed[function.args()[d]] = axis(d);
        }
        return renamed;
    }

    std::string add(const Function &function) {
        if (const auto known = names_.find(function.name()); known != names_.end()) {
            return known->second;
        }
        Stage stage;
        stage.name = names_[function.name()] = unique(stem(function.name()));
        stage.func = function.name();
        stage.dimensions = std::max(function.dimensions(), 2);
        stage.types = function.output_types();
        if (function.has_extern_definition()) {
            read_irregular(function, stage);
        } else {
            stage.definitions.push_back(read_definition(function, function.definition()));
            for (const auto &update : function.updates()) {
                stage.definitions.push_back(read_definition(function, update));
            }
        }
        graph_.stages.push_back(stage);
        return stage.name;
    }

    std::string add(const Buffer<> &data) {
        const auto [entry, is_new] = images_.try_emplace(data.name());
        if (is_new) {
            Stage stage;
            stage.name = entry->second = unique("table");
            stage.kind = Stage::Kind::constant;
            stage.dimensions = std::max(data.dimensions(), 2);
            stage.types = {data.type()};
            stage.data = data;
            graph_.stages.push_back(stage);
        }
        return entry->second;
    }

    void read_irregular(const Function &function, Stage &stage) {
        if (!function.extern_definition_proxy_expr().defined()) {
            throw UsageError(
                fmt::format("{} is an extern stage; declare it with tilewright::Irregular, which "
                            "tells what it reads",
                            stage.name));
        }
        Exprs proxy = unbundle(replace(function.extern_definition_proxy_expr(), axis_names(function)));
        if (const Expr equivalent = std::exchange(proxy[0], 0); regular_ && !is_const(equivalent)) {
            stage.definitions = {{axes(stage.dimensions), {prepare(equivalent)}, const_true(), {}}};
            return;
        }
        stage.kind = Stage::Kind::irregular;
        stage.function = function.extern_function_name();
        stage.definitions = {{axes(stage.dimensions), unbundle(prepare(bundle(proxy))), const_true(), {}}};
        for (const ExternFuncArgument &argument : function.extern_arguments()) {
            if (argument.is_func()) {
                stage.sources.push_back(add(Function(argument.func)));
            } else {
                stage.scalars.push_back(prepare(argument.expr));
            }
        }
        for (const Bound &bound : function.schedule().bounds()) {
            stage.size.push_back(prepare(bound.extent));
        }
        stage.size.resize(stage.size.empty() ? 0 : stage.dimensions, 1);
    }

    Definition read_definition(const Function &function, const Internal::Definition &source) {
        Definition definition{source.args(), source.values(), source.predicate(), source.schedule().rvars()};
        std::map<std::string, Expr> renamed = axis_names(function);
        for (auto &[name, min, extent] : definition.reduction) {
            const std::string fresh = fmt::format("r.{}", reduction_variables_++);
            renamed[std::exchange(name, fresh)] = int_variable(fresh);
            min = prepare(min);
            extent = prepare(extent);
        }
        while (definition.at.size() < 2) {
            definition.at.push_back(axis(static_cast<int>(definition.at.size())));
        }
        return definition.with_body(prepare(replace(share(definition.body()), renamed)));
    }

    /// Puts an Expr into the graph's form, and adds the stages that it reads.
    Expr prepare(const Expr &source) {
        Expr e = rewrite(share(source), [&](const Expr &node) { return convert(node); });
        e = share(strictify_float(common_subexpression_elimination(e)));
        Contains is_opaque([](const Expr &node) {
            return node.type().is_float() || (node.as<Call>() != nullptr && node.as<Call>()->is_extern());
        });
        return replace(e, [&](const Expr &node) {
            const bool trivial = is_const(node) || node.as<Variable>() != nullptr ||
                                 node.type().is_handle() ||
                                 Call::as_intrinsic(node, {Call::bundle}) != nullptr;
            return !trivial && is_opaque(node) && !varies_(node) ? uniform(node) : Expr();
        });
    }

    Expr uniform(const Expr &value) {
        const auto [entry, is_new] = uniforms_.try_emplace(value);
        if (is_new) {
            entry->second = name_it(graph_.uniforms, fmt::format("uniform.{}", graph_.uniforms.size()),
                                    common_subexpression_elimination(value));
        }
        return entry->second;
    }

    /// One node, whose operands are converted already.
    Expr convert(const Expr &node) {
        if (const auto *choice = node.as<Select>(); choice != nullptr && is_const(choice->condition)) {
            return is_const_one(choice->condition) ? choice->true_value : choice->false_value;
        }
        if (const auto *variable = node.as<Variable>()) {
            return Variable::make(variable->type, variable->name);
        }
        // Halide's x86 code takes a <= b for !(a > b), which is wrong for NaN.
        if (const auto *order = node.as<LE>(); order != nullptr && order->a.type().is_float()) {
            return convert(convert(order->a < order->b) || convert(order->a == order->b));
        }
        if (const auto *order = node.as<GE>(); order != nullptr && order->a.type().is_float()) {
            return convert(order->b <= order->a);
        }
        const auto *call = node.as<Call>();
        if (call != nullptr && (call->call_type == Call::Halide || call->call_type == Call::Image)) {
            Exprs at = call->args;
            at.resize(std::max<std::size_t>(at.size(), 2), 0);
            return read(call->type, source_of(*call), at, call->value_index);
        }
        if (call != nullptr && call->name == "halide_error_requirement_failed") {
            return refusal(*call);
        }
        if (call != nullptr && call->is_intrinsic(Call::require) &&
            !varies_(remove_likelies(call->args[0]))) {
            const Expr condition =
                strictify_float(common_subexpression_elimination(remove_likelies(call->args[0])));
            if (conditions_.insert(condition).second) {
                graph_.requirements.push_back({condition, call->args[2]});
            }
            return call->args[1];
        }
        if (call != nullptr && call->call_type == Call::Extern && starts_with(call->name, "halide_")) {
            throw UsageError(
                fmt::format("the pipeline calls {}, but a Tilewright library has no Halide runtime; "
                            "remove the print or trace",
                            call->name));
        }
        const bool is_bundle = call != nullptr && call->is_intrinsic(Call::bundle);
        return is_bundle || node.type().is_handle() || is_open_(node) ? node : simplify(node);
    }

    std::string source_of(const Call &call) {
        if (call.call_type == Call::Halide) {
            return add(Function(call.func));
        }
        if (call.image.defined()) {
            return add(call.image);
        }
        if (!images_.contains(call.name)) {
            throw UsageError(fmt::format("the pipeline reads {}, which is none of its inputs", call.name));
        }
        return call.name;
    }

    bool regular_;
    Graph graph_;
    std::map<std::string, std::string> names_, images_; ///< From Halide's names to ours.
    std::map<std::string, int> counts_;
    int reduction_variables_ = 0;
    std::map<Expr, Expr, IRGraphDeepCompare> uniforms_;
    std::set<Expr, IRGraphDeepCompare> conditions_;

    /// Differs from point to point.
    Contains varies_{[](const Expr &node) {
        const auto *variable = node.as<Variable>();
        const auto *call = node.as<Call>();
        return (call != nullptr && !call->is_pure()) ||
               (variable != nullptr &&
                (starts_with(variable->name, "axis.") || starts_with(variable->name, "r.")));
    }};
    /// Not known now.
    Contains is_open_{
        [](const Expr &node) { return node.as<Variable>() != nullptr || as_read(node) != nullptr; }};
};

/// The reader meets consumers first. This hands out the same names again, so that `#2` comes after the first.
void number_in_order(Graph &graph) {
    std::map<std::string, std::vector<std::string>> namesakes;
    for (const Stage &stage : graph.stages) {
        if (stage.image < 0) {
            namesakes[stage.name.substr(0, stage.name.rfind('#'))].push_back(stage.name);
        }
    }
    std::map<std::string, std::string> renamed;
    for (const auto &[stem, in_order] : namesakes) {
        std::vector<std::string> by_number = in_order;
        std::ranges::sort(by_number, {},
                          [](const std::string &name) { return std::pair{name.size(), name}; });
        for (std::size_t i = 0; i < in_order.size() && by_number != in_order; ++i) {
            renamed[in_order[i]] = by_number[i];
        }
    }
    if (renamed.empty()) {
        return;
    }
    const auto rename = [&](const std::string &name) {
        return renamed.contains(name) ? renamed.at(name) : name;
    };
    for (Stage &stage : graph.stages) {
        stage.name = rename(stage.name);
        std::ranges::transform(stage.sources, stage.sources.begin(), rename);
        for (Definition &definition : stage.definitions) {
            definition = definition.with_body(rewrite(definition.body(), [&](const Expr &node) {
                const Call *call = as_read(node);
                return call != nullptr ? read(call->type, rename(call->name), call->args, call->value_index)
                                       : node;
            }));
        }
    }
}

/// Bounds that do not fold to numbers grow with each stencil that they pass, exponentially.
bool is_short(const Expr &bound) {
    constexpr int most_nodes = 20;
    int nodes = 0;
    walk(bound, [&](const Expr &) { return ++nodes <= most_nodes; });
    return nodes <= most_nodes;
}

/// Finds the range of each stage's values that a coordinate depends on.
void bound_values(Graph &graph) {
    std::set<std::string> needed;
    const auto need_reads_in = [&](const Expr &e) {
        walk(e, [&](const Expr &node) {
            if (const Call *call = as_read(node)) {
                needed.insert(call->name);
            }
            return true;
        });
    };
    for (auto stage = graph.stages.rbegin(); stage != graph.stages.rend(); ++stage) {
        for (const Definition &definition : stage->definitions) {
            need_reads_in(needed.contains(stage->name) ? definition.body() : bundle(definition.at));
            for (const Call *call : definition.reads()) {
                need_reads_in(bundle(call->args));
            }
        }
    }
    for (const Stage &stage : graph.stages) {
        if (!needed.contains(stage.name) || stage.kind != Stage::Kind::computed ||
            stage.definitions.size() > 1) {
            continue;
        }
        Scope<Interval> anywhere;
        for (int d = 0; d < stage.dimensions; ++d) {
            anywhere.push(axis_name(d), Interval::everything());
        }
        for (int i = 0; i < std::ssize(stage.types); ++i) {
            Interval range =
                bounds_of_expr_in_scope(common_subexpression_elimination(stage.definitions[0].values[i]),
                                        anywhere, graph.value_bounds);
            range = Interval(simplify(range.min), simplify(range.max));
            graph.value_bounds[{stage.name, i}] = {is_short(range.min) ? range.min : Interval::neg_inf(),
                                                   is_short(range.max) ? range.max : Interval::pos_inf()};
        }
    }
}

} // namespace

Graph read_graph(const Algorithm &algorithm, bool regular) {
    Graph graph;
    // The reader recurses as deep as the longest chain of Funcs.
    run_with_large_stack([&] {
        graph = Reader(algorithm, regular).take();
        number_in_order(graph);
    });
    bound_values(graph);
    return graph;
}

} // namespace tilewright
