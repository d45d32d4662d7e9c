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

void FileJob::run(const Tiling &tiling, const std::vector<std::filesystem::path> &destinations,
                  const Progress &progress) const {
    StagedFiles staged;
    std::vector<std::unique_ptr<PictureWriter>> writers;
    for (const tw_view &shape : tiling.outputs(tiling.passes() - 1)) {
        const std::filesystem::path &path = destinations.at(writers.size());
        writers.push_back(files.create(shape, path, staged.add(path), allowance));
    }
    const std::int64_t strip_bytes = is_large() ? allowance.bytes / strips_in_allowance : allowance.bytes;
    run_in_strips(tiling, inputs, writers, context, context.target == TW_SPU ? INT64_MAX : strip_bytes,
                  allowance, progress);
    writers.clear();
    staged.commit();
}

} // namespace tilewright
