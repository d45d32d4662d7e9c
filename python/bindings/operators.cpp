// A function for each entry of the operator table, which calls the prebuilt library.
#include "generators/operators.h"
#include "apps/common/calls.h"
#include "python/bindings/pipeline.h"
#include "runtime/ops/all.h"

#include <fmt/format.h>
#include <tilewright/tilewright.h>

// Beside its public functions, each operator has one that takes its arguments as arrays: see invoke_suffix.
#define TW_DECLARE(op)                                                                                       \
    extern "C" tw_status tw_##op##__invoke(tw_context *, tilewright::runtime::Request, tw_view *const *,     \
                                           const double *);
TW_OPERATORS(TW_DECLARE)
#undef TW_DECLARE

namespace tilewright::python {
namespace {

using Parameter = OperatorEntry::Parameter;
using Kind = Domain::Kind;
using Invoke = decltype(&tw_gray__invoke);

constexpr std::size_t most_parameters = std::apply(
    [](auto... ops) { return std::max({std::tuple_size_v<decltype(ops.fields())>...}); }, AllOperators{});

bool is_truth(const Domain &domain) {
    return domain.choices.data() == truth_names.data();
}

/// For a sample type that the library lacks. Parameters that choose among algorithms are fixed, since each of
/// their ways would take its own time to compile.
nb::object call_compiled(const OperatorEntry &op, nb::handle image, std::span<const nb::handle> values,
                         nb::handle out, nb::handle stream) {
    static auto &pipelines = *new std::map<std::string, BoundPipeline>;
    std::vector<std::string> arguments;
    nb::dict open;
    for (std::size_t i = 0; const Parameter &parameter : op.parameters) {
        const nb::handle value = values[i++];
        const Domain &domain = parameter.domain;
        const char *name = parameter.name;
        if (domain.is_image()) {
            arguments.push_back(fmt::format("{0}={0}", name));
            open[name] =
                domain.kind == Kind::weights ? Call(image, stream).weights(value, name).object : value;
        } else if (domain.kind == Kind::real) {
            arguments.push_back(fmt::format("{0}=${0}", name));
            open[name] = value;
        } else if (const double number = scalar_of(value, name, domain.choices); domain.choices.size() > 2) {
            arguments.push_back(fmt::format("{}={}", name, domain.choices[static_cast<std::size_t>(number)]));
        } else {
            arguments.push_back(fmt::format("{}={}", name, number));
        }
    }
    const std::string text = fmt::format("{}({})", op.info.name, fmt::join(arguments, ", "));
    try {
        BoundPipeline &pipeline =
            pipelines.try_emplace(text, BoundPipeline::Definition{.source = {text}}).first->second;
        return pipeline.call(image, out, stream, open);
    } catch (const UsageError &error) {
        // The caller wrote no text to point into.
        const std::string message = error.what();
        const std::size_t start = message.starts_with("pipeline, line") ? message.find(": ") + 2 : 0;
        throw UsageError(message.substr(start, message.find('\n') - start));
    }
}

nb::object call(const OperatorEntry &op, Invoke invoke, nb::handle image, std::span<const nb::handle> values,
                nb::handle out, nb::handle stream) {
    Call call(image, stream);
    std::array<Array, 3> arrays{call.input(image, "image")};
    if (const tw_type type = arrays[0].view.type; type != TW_U8 && type != TW_U16 && type != TW_F32) {
        return call_compiled(op, image, values, out, stream);
    }
    std::size_t inputs = 1;
    std::array<double, most_parameters> scalars{};
    for (std::size_t i = 0, count = 0; const Parameter &parameter : op.parameters) {
        const nb::handle value = values[i++];
        if (!parameter.domain.is_image()) {
            scalars[count++] = scalar_of(value, parameter.name, parameter.domain.choices);
        } else {
            arrays.at(inputs++) = parameter.domain.kind == Kind::weights ? call.weights(value, parameter.name)
                                                                         : call.input(value, parameter.name);
        }
    }
    const std::array views{&arrays[0].view, &arrays[1].view, &arrays[2].view};
    Array &result = arrays.at(inputs);
    apps::check(invoke(&call.context, runtime::Request::shape, views.data(), scalars.data()), call.context);
    result = call.output(out, result.view, arrays[0], "out");
    {
        const nb::gil_scoped_release released;
        apps::check(invoke(&call.context, runtime::Request::run, views.data(), scalars.data()), call.context);
    }
    return result.object;
}

nb::object default_of(const Parameter &parameter) {
    const Domain &domain = parameter.domain;
    const auto whole = static_cast<int>(parameter.default_value);
    if (domain.kind == Kind::choice) {
        return is_truth(domain) ? nb::object(nb::bool_(whole != 0)) : nb::str(domain.choices[whole]);
    }
    return domain.kind == Kind::real ? nb::object(nb::float_(parameter.default_value)) : nb::int_(whole);
}

std::string annotation_of(const Domain &domain) {
    if (domain.kind == Kind::choice) {
        return is_truth(domain) ? "bool"
                                : fmt::format("typing.Literal['{}']", fmt::join(domain.choices, "', '"));
    }
    if (domain.is_image()) {
        return "object";
    }
    return domain.kind == Kind::real ? "float" : "int";
}

std::string signature_of(const OperatorEntry &op) {
    std::string text = fmt::format("def {}(image: tilewright._types.Image", op.info.name);
    for (const Parameter &parameter : op.parameters) {
        text += fmt::format(", {}: {}", parameter.name, annotation_of(parameter.domain));
        text += parameter.required ? "" : fmt::format(" = {}", nb::repr(default_of(parameter)).c_str());
    }
    return text + ", *, out: tilewright._types.Image | None = None, stream: object = None) -> "
                  "tilewright._types.Image";
}

std::string help_of(const OperatorEntry &op) {
    std::string text = fmt::format("{}\n\nIn OpenCV: {}.\n\nArgs:\n", op.info.summary, op.info.opencv);
    for (const Parameter &parameter : op.parameters) {
        text += fmt::format("    {}: {}. It is {}.\n", parameter.name, parameter.help,
                            describe(parameter.domain));
    }
    return text + "    out: Where the result goes. The default is a new array.\n"
                  "    stream: For an image on a GPU. The default is its library's current stream.";
}

template <std::size_t>
using Handle = nb::handle;

template <Operator Op, std::size_t... Index>
void bind(nb::module_ &module, Invoke invoke, std::index_sequence<Index...> /*indices*/) {
    const OperatorEntry &op = *find_operator(Op::info.name);
    [[maybe_unused]] const auto argument = [&]<std::size_t Place> {
        nb::arg named(op.parameters[Place].name);
        if constexpr (std::get<Place>(Op::fields()).info.required) {
            return named;
        } else {
            return named = default_of(op.parameters[Place]);
        }
    };
    module.def(
        op.info.name,
        [&op, invoke](nb::handle image, Handle<Index>... values, nb::handle out, nb::handle stream) {
            return call(op, invoke, image, std::array<nb::handle, sizeof...(Index)>{values...}, out, stream);
        },
        nb::arg("image").none(), argument.template operator()<Index>()..., nb::kw_only(),
        nb::arg("out") = nb::none(), nb::arg("stream") = nb::none(), help_of(op).c_str(),
        nb::sig(signature_of(op).c_str()));
}

} // namespace

void bind_operators(nb::module_ &module) {
#define TW_ENTRY(op) {#op, tw_##op##__invoke},
    const std::map<std::string, Invoke> functions{TW_OPERATORS(TW_ENTRY)};
#undef TW_ENTRY
    std::apply(
        [&]<typename... Op>(Op...) {
            (bind<Op>(module, functions.at(Op::info.name),
                      std::make_index_sequence<std::tuple_size_v<decltype(Op::fields())>>{}),
             ...);
        },
        AllOperators{});
}

} // namespace tilewright::python
