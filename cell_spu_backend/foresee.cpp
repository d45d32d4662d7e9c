#include "cell_spu_backend/foresee.h"

#include "generators/error.h"

namespace tilewright::spu {
namespace {

constexpr int line_bytes = 128;

tw_spu_array typical_array(const Stage &stage, int value, const Bounds &box, const Estimates &estimates) {
    tw_spu_array array{};
    const int size = stage.types[value].bytes();
    std::int64_t stride = std::int64_t{size} * interleaved_channels(stage);
    for (std::size_t d = 0; d < box.size(); ++d) {
        array.box.min[d] = static_cast<std::int64_t>(estimates(box[d].min));
        array.box.max[d] = static_cast<std::int64_t>(estimates(box[d].max));
        array.stride[d] = d == 2 && interleaved_channels(stage) > 1 ? size : stride;
        stride *= array.box.max[d] - array.box.min[d] + 1;
        // Only the low bits matter.
        stride = (stride % line_bytes) + line_bytes;
    }
    array.address = array.box.min[0] * array.stride[0];
    return array;
}

} // namespace

tw_spu_tiling foresee_tiling(const Graph &graph, const CompiledGroup &group, const Estimates &estimates,
                             int spes) {
    const Regions regions = estimates.regions_of_call(graph);
    std::vector<tw_spu_array> arrays;
    for (const auto &[name, value] : group.arrays) {
        arrays.push_back(typical_array(graph[name], value, estimates(regions.at(name).stored), estimates));
    }
    std::vector<double> numbers;
    std::ranges::transform(group.numbers, std::back_inserter(numbers),
                           [&](const Expr &e) { return estimates(e); });

    const std::vector<std::int32_t> origins(graph.stages.size() * graph.work_window.size());
    const tw_spu_work_list list{.address = tw_spu_address(origins.data()),
                                .count = TW_MAX_SPES,
                                .dimensions = std::ssize(graph.work_window),
                                .window = arrays.back().box};
    tw_spu_task task{.plan = reinterpret_cast<const tw_spu_plan *>(group.plan.data()),
                     .numbers = numbers.data(),
                     .arrays = arrays.data(),
                     .work_list = graph.work_window.empty() ? nullptr : &list};
    tw_spu_tiling tiling{};
    const tw_spu_result result = tw_spu_choose_tiling(&task, spes, &tiling);
    if (result == TW_SPU_BAD_JOB && task.does_not_fit == 0) {
        throw UsageError(task.error);
    }
    if (result != TW_SPU_DONE) {
        throw Error(task.error);
    }
    return tiling;
}

} // namespace tilewright::spu
