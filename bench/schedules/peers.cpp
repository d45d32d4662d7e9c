#include "bench/schedules/peers.h"

#include "runtime/cpu.h"
#include "tools/autotune/child.h"
#include "tools/autotune/halide_schedules.h"

namespace tilewright::bench {
namespace {

using namespace Halide;

Buffer<> view_of(const tune::Shape &shape, const std::string &samples, int dimensions) {
    const tw_view view = shape.view(samples.data());
    const int sample = tw_type_size(shape.type);
    std::vector<halide_dimension_t> sides{{0, view.width, static_cast<int>(view.pixel_stride / sample)},
                                          {0, view.height, static_cast<int>(view.row_stride / sample)},
                                          {0, view.channels, static_cast<int>(view.channel_stride / sample)}};
    return Buffer<>(halide_type(shape.type), view.data, dimensions, sides.data());
}

/// With `margin` times its size on each side.
Buffer<> planar_like(const Buffer<> &image, int margin = 0) {
    std::vector<int> sides;
    std::vector<int> corner;
    for (int d = 0; d < image.dimensions(); ++d) {
        corner.push_back(d < 2 ? -margin * image.dim(d).extent() : 0);
        sides.push_back(image.dim(d).extent() - (2 * corner.back()));
    }
    Buffer<> planar(image.type(), sides);
    planar.set_min(corner);
    return planar;
}

} // namespace

std::string compile_peer(const tune::Subject &subject, const std::string &autoscheduler, bool greedy) {
    Pipeline pipeline = tune::autoschedule(subject, autoscheduler, greedy);
    std::vector<Argument> arguments;
    for (const auto &[input, channels] : subject.algorithm().inputs) {
        arguments.emplace_back(input.name(), Argument::InputBuffer, input.type(), input.dimensions(),
                               ArgumentEstimates{});
    }
    for (const Algorithm::Scalar &scalar : subject.algorithm().scalars) {
        arguments.emplace_back(scalar.value.name(), Argument::InputScalar, scalar.value.type(), 0,
                               ArgumentEstimates{});
    }
    const Target target = tune::halide_target(subject.job).with_feature(Target::NoBoundsQuery);
    const Buffer<std::uint8_t> object =
        pipeline.compile_to_module(arguments, "peer", target).compile_to_buffer();
    return {object.begin(), object.end()};
}

Peer::Peer(const tune::Subject &subject, const std::string &object) : job_(subject.job), object_(object) {
    const Algorithm &algorithm = subject.algorithm();
    for (const auto &[input, channels] : algorithm.inputs) {
        const Buffer<> given =
            view_of(job_.inputs[images_.size()], job_.samples[images_.size()], input.dimensions());
        // Halide's bounds for our borders can reach far beyond what it reads, and it checks them.
        images_.push_back(planar_like(given, subject.is_text ? 2 : 0));
        images_.back().copy_from(given);
        images_.back().set_host_dirty();
        arguments_.push_back(images_.back().raw_buffer());
    }
    for (const Algorithm::Scalar &scalar : algorithm.scalars) {
        const Type type = scalar.value.type();
        const Expr value = cast(type, Expr(job_.scalars[scalars_.size()]));
        arguments_.push_back(&scalars_.emplace_back(
            evaluate<std::uint64_t>(cast<std::uint64_t>(reinterpret(UInt(type.bits()), value)))));
    }
    images_.push_back(
        planar_like(view_of(job_.outputs[0], "", algorithm.outputs[0].image.func.dimensions())));
    arguments_.push_back(images_.back().raw_buffer());
    reinterpret_cast<int (*)(int)>(object_.symbol("halide_set_num_threads"))(
        job_.threads != 0 ? job_.threads : runtime::available_cpus());
}

double Peer::time() {
    const auto call = reinterpret_cast<int (*)(void **)>(object_.symbol("peer_argv"));
    const tune::Clock::time_point start = tune::Clock::now();
    call(arguments_.data());
    if (job_.target == TW_CUDA) {
        images_.back().device_sync();
    }
    return tune::seconds_since(start);
}

double Peer::difference_from(const std::string &ours) {
    Buffer<> &actual = images_.back();
    actual.copy_to_host();
    const Buffer<> expected = view_of(job_.outputs[0], ours, actual.dimensions());
    Buffer<> planar = planar_like(expected);
    planar.copy_from(expected);
    const Buffer<> on_host(actual.type(), actual.data(), actual.dimensions(), actual.raw_buffer()->dim);
    const RDom all(planar);
    std::vector<Expr> at;
    for (int d = 0; d < planar.dimensions(); ++d) {
        at.emplace_back(all[d]);
    }
    return evaluate<double>(sum(abs(cast<double>(on_host(at)) - planar(at))) /
                            sum(abs(cast<double>(planar(at)))));
}

} // namespace tilewright::bench
