#include "tools/autotune/halide_schedules.h"

#include "compiler/text/source.h"
#include "runtime/cpu.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace tilewright::tune {
namespace {

using namespace ir;

/// Halide knows no image but its buffer, so it gets the sizes of whole images as numbers.
class KnownSizes : public IRMutator {
public:
    explicit KnownSizes(std::map<std::string, Expr> sizes) : sizes_(std::move(sizes)) {}

private:
    using IRMutator::visit;
    Expr visit(const Variable *variable) override {
        return sizes_.contains(variable->name) ? sizes_.at(variable->name) : variable;
    }

    std::map<std::string, Expr> sizes_;
};

/// The plugins lie beside libHalide.
void load(const std::string &autoscheduler) {
    Dl_info library{};
    dladdr(reinterpret_cast<void *>(&load_plugin), &library);
    load_plugin(std::filesystem::path(library.dli_fname)
                    .replace_filename("libautoschedule_" + text::lower_case(autoscheduler) + ".so"));
}

std::vector<Function> outputs_of(const Subject &subject) {
    std::vector<Function> outputs;
    for (const Algorithm::Output &output : subject.algorithm().outputs) {
        outputs.push_back(output.image.func.function());
    }
    return outputs;
}

} // namespace

std::vector<std::string> autoschedulers_for(tw_target target) {
    if (target == TW_CUDA) {
        return {"Anderson2021"};
    }
    return {"Mullapudi2016", "Adams2019"};
}

Target halide_target(const Job &job) {
    if (job.target == TW_CUDA) {
        return get_host_target().with_feature(Target::CUDA).with_feature(Target::CUDACapability80);
    }
    // The host's own has further features, and its processor's tuning.
    return job.target == TW_AVX512 ? get_host_target()
                                   : host_module("", job.target)
                                         .target()
                                         .without_feature(Target::StrictFloat)
                                         .without_feature(Target::NoRuntime);
}

Halide::Pipeline autoschedule(const Subject &subject, const std::string &autoscheduler, bool quick) {
    const Job &job = subject.job;
    const Algorithm &algorithm = subject.algorithm();
    const auto sides = [](const Shape &shape) {
        return std::array{shape.width, shape.height, shape.channels};
    };
    std::map<std::string, Expr> sizes;
    for (std::size_t i = 0; i < algorithm.inputs.size(); ++i) {
        Parameter input = algorithm.inputs[i].buffer;
        for (int d = 0; const int side : sides(job.inputs[i])) {
            sizes[fmt::format("{}.image.{}", input.name(), d++)] = side;
        }
        for (int d = 0; d < input.dimensions(); ++d) {
            input.set_min_constraint_estimate(d, 0);
            input.set_extent_constraint_estimate(d, sides(job.inputs[i])[d]);
        }
    }
    for (std::size_t i = 0; i < algorithm.scalars.size(); ++i) {
        Parameter scalar = algorithm.scalars[i].value;
        scalar.set_estimate(simplify(cast(scalar.type(), Expr(job.scalars[i]))));
    }
    KnownSizes substitution(std::move(sizes));
    for (auto &[name, function] : build_environment(outputs_of(subject))) {
        function.mutate(&substitution);
    }
    std::vector<Func> outputs;
    for (const Function &function : outputs_of(subject)) {
        const auto size = sides(job.outputs[outputs.size()]);
        Func &output = outputs.emplace_back(function);
        output.function().schedule().estimates().clear();
        for (int d = 0; d < output.dimensions(); ++d) {
            output.set_estimate(output.args()[d], 0, size[d]);
        }
    }
    load(autoscheduler);
    constexpr int multiprocessors = 108;
    const int threads = job.threads != 0 ? job.threads : runtime::available_cpus();
    AutoschedulerParams parameters(
        autoscheduler, {{"parallelism", std::to_string(job.target == TW_CUDA ? multiprocessors : threads)}});
    if (quick && autoscheduler != "Mullapudi2016") {
        parameters.extra["beam_size"] = "1";
    }
    Halide::Pipeline pipeline(outputs);
    pipeline.apply_autoscheduler(halide_target(job), parameters);
    return pipeline;
}

Placements placements_from(const Subject &subject, const std::string &autoscheduler) {
    const Graph graph = read_graph(subject.algorithm(), subject.job.target == TW_CUDA);
    autoschedule(subject, autoscheduler, true);
    std::map<std::string, Function> functions = build_environment(outputs_of(subject));
    Placements placements;
    for (const Stage &stage : graph.stages) {
        if (stage.kind == Stage::Kind::computed && functions.contains(stage.func)) {
            LoopLevel level = functions.at(stage.func).schedule().compute_level();
            level.lock();
            const Placement stored = level.is_root() ? Placement::whole : Placement::fused;
            placements[stage.name] = level.is_inlined() ? Placement::inlined : stored;
        }
    }
    return placements;
}

} // namespace tilewright::tune
