#include "streaming/job.h"

#include "compiler/files.h"

#include <algorithm>

namespace tilewright {
namespace {

/// Beside a strip there are the one being written, rows that were decoded ahead, and the pipeline's own
/// stages.
constexpr int strips_in_allowance = 8;

} // namespace

void FileJob::read_formats() {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        ports.inputs[i].format = {inputs[i]->shape.type, inputs[i]->shape.channels};
    }
}

bool FileJob::is_large() const {
    // The simulator's reports are of one call.
    return context.target != TW_SPU && std::ranges::any_of(inputs, [&](const auto &input) {
               return packed_bytes(input->shape) > allowance.bytes / strips_in_allowance;
           });
}

Tiling FileJob::prepare(Pipeline &pipeline, std::vector<double> scalars) const {
    std::vector<tw_view> shapes;
    std::ranges::transform(inputs, std::back_inserter(shapes), &PictureReader::shape);
    return {is_large() ? pipeline.passes(ports, context.target)
                       : std::vector{pipeline.executable(ports, context.target)},
            shapes, static_cast<int>(ports.outputs.size()) + 1, std::move(scalars)};
}

std::int64_t FileJob::strip_bytes(const Tiling &tiling) const {
    if (is_large()) {
        return allowance.bytes / strips_in_allowance;
    }
    if (context.target == TW_SPU) {
        return INT64_MAX;
    }
    // In strips, one part of a file is encoded while the next is decoded. That gains nothing if each strip
    // needs much of the input, as it does with a hysteresis in one pass.
    constexpr std::int64_t overlapping_bytes = 2 << 20;
    const std::vector<tw_view> row = tiling.views(0, {0, 0, tiling.outputs(0)[0].width, 1});
    const bool is_local = std::ranges::all_of(std::span(row).first(inputs.size()), [](const tw_view &window) {
        return packed_bytes(window) < overlapping_bytes / 8;
    });
    return is_local && context.target != TW_CUDA ? std::min(overlapping_bytes, allowance.bytes)
                                                 : allowance.bytes;
}

void FileJob::run(const Tiling &tiling, const std::vector<std::filesystem::path> &destinations,
                  const Progress &progress) const {
    StagedFiles staged;
    std::vector<std::unique_ptr<PictureWriter>> writers;
    for (const tw_view &shape : tiling.outputs(tiling.passes() - 1)) {
        const std::filesystem::path &path = destinations.at(writers.size());
        writers.push_back(files.create(shape, path, staged.add(path)));
    }
    run_in_strips(tiling, inputs, writers, context, strip_bytes(tiling), allowance, progress);
    writers.clear();
    staged.commit();
}

} // namespace tilewright
