#include "tools/autotune/subject.h"

#include "compiler/generator.h"
#include "compiler/pipeline.h"
#include "compiler/settings.h"
#include "compiler/text/variants.h"
#include "generators/error.h"
#include "runtime/program.h"
#include "schedules/plan.h"
#include "tools/autotune/samples.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace tilewright::tune {
namespace {

using namespace ir;

Shape resized(Shape shape, const SubjectOptions &options) {
    shape.type = options.type != TW_NO_TYPE ? options.type : shape.type;
    shape.channels = options.channels != 0 ? options.channels : shape.channels;
    if (options.size.first != 0) {
        std::tie(shape.width, shape.height) = options.size;
    }
    return shape;
}

std::optional<int> estimate_of(const Parameter &input, int d) {
    const Expr estimate = d < input.dimensions() ? input.extent_constraint_estimate(d) : Expr();
    return estimate.defined() ? std::optional(static_cast<int>(fixed_or(estimate, 1))) : std::nullopt;
}

std::optional<int> estimate_of(const Func &output, int d) {
    for (const Bound &estimate : output.function().schedule().estimates()) {
        if (d < output.dimensions() && estimate.var == output.args()[d].name()) {
            return static_cast<int>(fixed_or(estimate.extent, 1));
        }
    }
    return std::nullopt;
}

Arguments arguments_of(const Job &job) {
    Arguments call{.scalars = job.scalars, .sizes = {}};
    for (const Shape &input : job.inputs) {
        call.sizes.push_back({input.width, input.height, input.channels});
    }
    return call;
}

/// What the pipeline leaves open is its estimate, scaled as the first input is.
Shape output_shape(const Subject &subject, const Graph &graph, const Stage &stage, bool planar) {
    const Job &job = subject.job;
    const Func &func = subject.algorithm().outputs[job.outputs.size()].image.func;
    std::array sides{job.inputs[0].width, job.inputs[0].height, job.inputs[0].channels};
    for (int d = 0; d < std::ssize(sides); ++d) {
        const double usual = d < 2 ? estimate_of(graph.inputs[0], d).value_or(sides[d]) : sides[d];
        const double side = stage.size[d].defined()
                                ? value_in(graph, arguments_of(job), stage.size[d])
                                : estimate_of(func, d).value_or(usual) * (sides[d] / usual);
        sides[d] = d < func.dimensions()
                       ? static_cast<int>(std::clamp<double>(std::round(side), 1, runtime::max_extent))
                       : 1;
    }
    return {sample_type(stage.types[0]).value_or(TW_U8), sides[0], sides[1], sides[2], planar};
}

/// Chooses the variant, and gives each image the layout that its code reads in place.
void settle(Subject &subject, const std::vector<const Samples *> &sources) {
    Job &job = subject.job;
    subject.chosen = variant_for(subject.variants, arguments_of(job));
    const Graph graph = read_graph(subject.algorithm());
    const Plan plan = make_plan(graph);
    for (const Stage &stage : plan.graph.stages) {
        const bool planar =
            stage.dimensions > 2 && !is_interleaved(stage.channels) && !stage.shared_channels.defined();
        if (stage.kind == Stage::Kind::input) {
            job.inputs[stage.image].planar = planar;
            job.samples.push_back(sources[stage.image]->as(job.inputs[stage.image]));
        } else if (stage.kind == Stage::Kind::output) {
            job.outputs.push_back(output_shape(subject, graph, stage, planar));
        }
    }
}

void read_text(Subject &subject, const SubjectOptions &options,
               const std::map<std::string, Samples> &pictures) {
    const text::Source source = text::Source::from_argument(options.pipeline);
    Ports ports{.inputs = {}, .outputs = options.further_outputs};
    std::vector<const Samples *> sources;
    const auto bind = [&](const std::string &name, const Shape &shape) {
        ports.inputs.push_back({name, {shape.type, shape.channels}});
        subject.job.inputs.push_back(shape);
        sources.push_back(&pictures.at(name));
    };
    const Shape &first = pictures.at(main_input).shape;
    bind(main_input, resized(first, options));
    for (const auto &[name, file] : options.further_inputs) {
        const Shape &shape = pictures.at(name).shape;
        const bool alike = shape.width == first.width && shape.height == first.height;
        bind(name, alike ? resized(shape, {.size = options.size}) : shape);
    }
    subject.description = source.text;
    subject.job.scalars = tilewright::Pipeline(source).scalars(ports, options.settings);
    subject.variants = text::variants_for(text::parse(source), ports);
    settle(subject, sources);
}

/// Loading a module registers its generators.
std::string generator_name(const SubjectOptions &options) {
    if (!options.pipeline.empty() &&
        dlopen(std::filesystem::absolute(options.pipeline).c_str(), RTLD_NOW) == nullptr) {
        throw Error(fmt::format("cannot load the generators: {}", dlerror()));
    }
    const std::vector<std::string> names = GeneratorRegistry::enumerate();
    if (options.generator.empty() ? names.size() != 1 : std::ranges::count(names, options.generator) == 0) {
        throw UsageError(fmt::format("{} has the generators: {}; name one with --generator", options.pipeline,
                                     fmt::join(names, ", ")));
    }
    return options.generator.empty() ? names[0] : options.generator;
}

double scalar_value(const Algorithm::Scalar &scalar, const SubjectOptions &options) {
    const auto setting = options.settings.find(text::lower_case(scalar.name));
    if (setting == options.settings.end()) {
        const Expr usual =
            scalar.value.estimate().defined() ? scalar.value.estimate() : scalar.value.default_value();
        if (!usual.defined()) {
            throw UsageError(
                fmt::format("{0} has no estimate; give it a value with --set {0}=VALUE", scalar.name));
        }
        return fixed_or(usual, 0);
    }
    return setting_value(scalar, setting->second);
}

void read_generator(Subject &subject, const SubjectOptions &options,
                    const std::map<std::string, Samples> &pictures) {
    const std::string name = generator_name(options);
    subject.description = name;
    subject.variants = {algorithm_of(name, options.parameters)};
    std::set<std::string> names{main_input};
    for (const Algorithm::Scalar &scalar : subject.algorithm().scalars) {
        subject.job.scalars.push_back(scalar_value(scalar, options));
        names.insert(text::lower_case(scalar.name));
    }
    // An input with no picture of its own takes the first.
    std::vector<const Samples *> sources;
    for (const auto &[buffer, channels] : subject.algorithm().inputs) {
        const auto own = pictures.find(*names.insert(text::lower_case(buffer.name())).first);
        const bool has_own = own != pictures.end() && own->first != main_input;
        sources.push_back(has_own ? &own->second : &pictures.at(main_input));
        Shape shape = sources.back()->shape;
        shape.type = sample_type(buffer.type()).value_or(TW_U8);
        shape.channels = channels != 0 ? channels : estimate_of(buffer, 2).value_or(shape.channels);
        if (!has_own) {
            shape.width = estimate_of(buffer, 0).value_or(shape.width);
            shape.height = estimate_of(buffer, 1).value_or(shape.height);
        }
        if (estimate_of(buffer, 0) == estimate_of(subject.algorithm().inputs[0].buffer, 0)) {
            shape = resized(shape, {.size = options.size});
        }
        shape.width = buffer.dimensions() > 0 ? shape.width : 1;
        shape.height = buffer.dimensions() > 1 ? shape.height : 1;
        subject.job.inputs.push_back(shape);
    }
    for (const auto &given : {options.settings, options.further_inputs}) {
        for (const auto &[word, value] : given) {
            if (!names.contains(word)) {
                throw UsageError(fmt::format("the generator {} has no input named {}", name, word));
            }
        }
    }
    if (sources.empty()) {
        throw UsageError(fmt::format("the generator {} has no input image to give it a size", name));
    }
    settle(subject, sources);
}

} // namespace

Subject read_subject(const SubjectOptions &options) {
    std::map<std::string, Samples> pictures{{main_input, Samples::read(options.input)}};
    for (const auto &[name, file] : options.further_inputs) {
        pictures.emplace(name, Samples::read(file));
    }
    Subject subject;
    subject.job.target = options.target;
    subject.job.threads = options.threads;
    subject.is_text = options.generator.empty() && !options.pipeline.ends_with(".so");
    (subject.is_text ? read_text : read_generator)(subject, options, pictures);
    return subject;
}

} // namespace tilewright::tune
