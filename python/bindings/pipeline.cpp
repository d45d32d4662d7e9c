#include "python/bindings/pipeline.h"

#include "compiler/files.h"
#include "generators/error.h"
#include "runtime/names.h"

#include <algorithm>
#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace tilewright::python {
namespace {

namespace fs = std::filesystem;
using Definition = BoundPipeline::Definition;
using State = std::tuple<nb::bytes, std::string, std::string, std::vector<std::string>, int, int>;

constexpr std::size_t longest_schedule = 16 << 20;

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> message, Values &&...values) {
    throw nb::type_error(fmt::format(message, std::forward<Values>(values)...).c_str());
}

void construct(BoundPipeline *place, nb::handle text, const std::optional<fs::path> &schedule,
               std::vector<std::string> outputs, nb::handle target, int threads) {
    std::ranges::transform(outputs, outputs.begin(), text::lower_case);
    Definition definition{
        .outputs = outputs, .target = target_of(target), .threads = checked_threads(threads)};
    if (nb::isinstance<nb::str>(text)) {
        definition.source = text::Source::from_argument(nb::cast<std::string>(text));
    } else if (fs::path file; nb::try_cast(text, file)) {
        definition.source = {read_text_file(file, text::max_bytes + 1), file};
    } else {
        refuse("a pipeline is text or the path of a file, not {}", nb::inst_name(text).c_str());
    }
    if (schedule) {
        // A space keeps an empty file from standing for none.
        definition.schedule = read_text_file(*schedule, longest_schedule) + " ";
    }
    new (place) BoundPipeline(std::move(definition), schedule.value_or(""));
}

std::string explain(BoundPipeline &self, nb::handle image, const nb::kwargs &inputs) {
    const Call call(image);
    const tw_view view = call.input(image, "image").view;
    Ports ports{{{main_input, {view.type, view.channels}}}, self.definition().outputs};
    for (const auto &[name, object] : Keywords(inputs).arrays) {
        const tw_view further = call.further(object, name.c_str()).view;
        ports.inputs.push_back({name, {further.type, further.channels}});
    }
    const tw_target target = self.adapted(call.context).target;
    return self.compiling(
        [&](Pipeline &pipeline) { return pipeline.explain(ports, target, view.width, view.height); });
}

constexpr const char *class_help = R"(Pipeline text, whose stages are fused and compiled.

The first call with each kind of input compiles it, or takes the code from the cache on disk.
A Pipeline may be pickled, and called from several threads at once.)";

constexpr const char *init_help = R"(Checks the syntax of `text`, which may also name a .tw file.

Args:
    schedule: A schedule file, such as `tune` writes.
    outputs: Named values to return after the result, as a tuple.
    target: For arrays on the host: cpu, avx512, avx2, baseline, cuda or spu.
    threads: For this pipeline, in place of what `set_threads` gave.)";

constexpr const char *call_help = R"(Runs the pipeline on `image`.

Args:
    out: Where the result goes. With named outputs, a tuple with an array or None for each.
    stream: For an image on a GPU. The default is its library's current stream.
    arguments: An array for each further input, and a number or a word for each `$name`.)";

} // namespace

double scalar_of(nb::handle value, const char *name, std::span<const char *const> choices) {
    const bool is_word = nb::isinstance<nb::str>(value);
    if (is_word && !choices.empty()) {
        const auto found = std::ranges::find(choices, text::lower_case(nb::cast<std::string>(value)));
        if (found != choices.end()) {
            return static_cast<double>(found - choices.begin());
        }
    }
    // A number for a word would silently differ from OpenCV's constants, except for truths.
    if (choices.size() > 2 || (is_word && !choices.empty())) {
        throw UsageError(fmt::format("{} cannot be {}; it must be one of '{}'", name, nb::repr(value).c_str(),
                                     fmt::join(choices, "', '")));
    }
    const double number = PyFloat_AsDouble(value.ptr());
    if (number == -1 && PyErr_Occurred() != nullptr) {
        PyErr_Clear();
        refuse("{} must be a number, not {:.80}", name, nb::repr(value).c_str());
    }
    return number;
}

tw_target target_of(nb::handle word) {
    return static_cast<tw_target>(scalar_of(word, "target", target_names));
}

Keywords::Keywords(const nb::dict &given) {
    for (const auto &[key, value] : given) {
        std::string name = text::lower_case(nb::cast<std::string>(key));
        (is_array(value) ? arrays : settings).emplace_back(std::move(name), value);
    }
    // Another order would be another program.
    std::ranges::sort(arrays, {}, [](const auto &entry) { return std::string_view(entry.first); });
}

BoundPipeline::BoundPipeline(Definition definition, const std::string &schedule_name)
    : definition_(std::move(definition)),
      pipeline_(definition_.schedule.empty()
                    ? Pipeline(definition_.source)
                    : Pipeline(definition_.source, definition_.schedule, schedule_name)) {}

tw_context BoundPipeline::adapted(tw_context context) const {
    context.target = context.target == TW_CPU ? definition_.target : context.target;
    context.threads = definition_.threads != 0 ? definition_.threads : context.threads;
    return context;
}

std::vector<double> BoundPipeline::scalars(const Ports &ports, const Keywords &keywords) {
    auto known = parameters_.find(ports);
    if (known == parameters_.end()) {
        for (const auto &[name, format] : ports.inputs) {
            if (name.size() > text::max_name_length ||
                name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
                refuse("{:.80} is no name that a pipeline can have", name);
            }
        }
        known =
            parameters_.emplace(ports, compiling([&](Pipeline &it) { return it.parameters(ports); })).first;
    }
    const std::vector<OpenParameter> &open = known->second;
    for (const auto &[name, value] : keywords.settings) {
        if (std::ranges::count(open, name, &OpenParameter::name) == 0) {
            std::vector<std::string> names;
            std::ranges::transform(open, std::back_inserter(names), &OpenParameter::name);
            refuse("the pipeline has no ${}; {}", name,
                   text::suggest(name, names, "write it there, or leave it out"));
        }
    }
    std::vector<double> values;
    for (const auto &[name, choices] : open) {
        const auto given =
            std::ranges::find(keywords.settings, name, &std::pair<std::string, nb::handle>::first);
        if (given == keywords.settings.end()) {
            refuse("${0} has no value; give it a number or a word, as in {0}=...", name);
        }
        values.push_back(scalar_of(given->second, name.c_str(), choices));
    }
    return values;
}

nb::object BoundPipeline::call(nb::handle image, nb::handle out, nb::handle stream,
                               const nb::dict &arguments) {
    const Call call(image, stream);
    const tw_context context = adapted(call.context);
    const Keywords keywords(arguments);
    const std::size_t outputs = definition_.outputs.size() + 1;
    if (outputs > 1 && !out.is_none() && (!nb::isinstance<nb::tuple>(out) || nb::len(out) != outputs)) {
        refuse("out must be a tuple of {}: the result, and then each named output", outputs);
    }
    std::vector<Array> arrays;
    arrays.reserve(1 + keywords.arrays.size() + outputs);
    const tw_view &first = arrays.emplace_back(call.input(image, "image")).view;
    Ports ports{{{main_input, {first.type, first.channels}}}, definition_.outputs};
    for (const auto &[name, object] : keywords.arrays) {
        const tw_view &view = arrays.emplace_back(call.further(object, name.c_str())).view;
        ports.inputs.push_back({name, {view.type, view.channels}});
    }
    const std::vector<double> values = scalars(ports, keywords);
    const Executable *&executable = executables_[context.target][ports];
    if (executable == nullptr) {
        executable =
            compiling([&](Pipeline &pipeline) { return &pipeline.executable(ports, context.target); });
    }

    std::vector<tw_view> views(arrays.size() + outputs);
    std::ranges::transform(arrays, views.begin(), &Array::view);
    executable->invoke(runtime::Request::shape, views, values, context);
    for (std::size_t i = 0; i < outputs; ++i) {
        tw_view &view = views[arrays.size()];
        const nb::handle given =
            outputs == 1 || out.is_none() ? out : PyTuple_GetItem(out.ptr(), static_cast<Py_ssize_t>(i));
        view = arrays.emplace_back(call.output(given, view, arrays[0], "out")).view;
    }
    {
        const nb::gil_scoped_release released;
        executable->invoke(runtime::Request::run, views, values, context);
    }
    if (outputs == 1) {
        return arrays.back().object;
    }
    nb::list results;
    for (const Array &array : std::span(arrays).last(outputs)) {
        results.append(array.object);
    }
    return nb::tuple(results);
}

void bind_pipeline(nb::module_ &module) {
    using namespace nb::literals;
    nb::class_<BoundPipeline> pipeline(module, "Pipeline", class_help);
    pipeline
        .def("__init__", construct, "text"_a, nb::kw_only(), "schedule"_a = nb::none(),
             "outputs"_a = nb::tuple(), "target"_a = "cpu", "threads"_a = 0, init_help,
             nb::sig("def __init__(self, text: str | os.PathLike[str], *, schedule: str | os.PathLike[str] | "
                     "None = None, "
                     "outputs: collections.abc.Sequence[str] = (), target: str = 'cpu', threads: int = 0) -> "
                     "None"))
        .def(
            "__call__",
            [](BoundPipeline &self, nb::handle image, nb::handle out, nb::handle stream,
               const nb::kwargs &arguments) { return self.call(image, out, stream, arguments); },
            "image"_a.none(), nb::kw_only(), "out"_a = nb::none(), "stream"_a = nb::none(), "arguments"_a,
            call_help,
            nb::sig("def __call__(self, image: typing.Any, *, out: typing.Any = None, stream: object = None, "
                    "**arguments: object) -> typing.Any"))
        .def("explain", explain, "image"_a, "inputs"_a,
             "Shows the fused groups, the loop nest and the memory that such a call needs.",
             nb::sig("def explain(self, image: typing.Any, **inputs: object) -> str"))
        .def(
            "with_threads",
            [](const BoundPipeline &self, int count) {
                Definition definition = self.definition();
                definition.threads = checked_threads(count);
                return new BoundPipeline(std::move(definition));
            },
            "count"_a, "A copy with another limit on threads.")
        .def_prop_ro(
            "text", [](const BoundPipeline &self) { return self.definition().source.text; },
            "The pipeline's text.")
        .def_prop_ro(
            "schedule", [](const BoundPipeline &self) { return self.definition().schedule; },
            "The contents of its schedule file, or an empty string.")
        .def_prop_ro(
            "outputs", [](const BoundPipeline &self) { return self.definition().outputs; },
            "The named values that it returns after the result.")
        .def_prop_ro(
            "target", [](const BoundPipeline &self) { return target_names[self.definition().target]; },
            "Where it runs on arrays that are on the host.")
        .def_prop_ro(
            "threads", [](const BoundPipeline &self) { return self.definition().threads; },
            "Its own limit on threads, or 0.")
        .def("__repr__",
             [](const BoundPipeline &self) {
                 return nb::str("Pipeline({!r})").format(self.definition().source.text);
             })
        .def("__getstate__",
             [](const BoundPipeline &self) {
                 const auto &[source, schedule, outputs, target, threads] = self.definition();
                 return State{nb::bytes(source.text.data(), source.text.size()),
                              source.origin,
                              schedule,
                              outputs,
                              target,
                              threads};
             })
        .def("__setstate__", [](BoundPipeline &self, const State &state) {
            const auto &[text, origin, schedule, outputs, target, threads] = state;
            new (&self) BoundPipeline({{{text.c_str(), text.size()}, origin},
                                       schedule,
                                       outputs,
                                       static_cast<tw_target>(target),
                                       threads});
        });
    bind_run_file(pipeline);
}

} // namespace tilewright::python
