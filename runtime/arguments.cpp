#include "runtime/arguments.h"

#include "runtime/cpu.h"
#include "runtime/names.h"

#include <algorithm>
#include <cinttypes>

namespace tilewright::runtime {
namespace {

int inputs_taken(const Program &program, int variant, tw_view *const *views) {
    const auto specs = program.image_specs(variant);
    int taken = 0;
    while (taken < program.inputs && specs[taken].type == views[taken]->type &&
           (specs[taken].channels == 0 || specs[taken].channels == views[taken]->channels)) {
        ++taken;
    }
    return taken;
}

} // namespace

int targets_wanted(const tw_context &context, const Program &program) {
    const auto target = static_cast<unsigned>(context.target);
    const int wanted = target == TW_CUDA || target == TW_SPU ? 1 << target : (1 << TW_CUDA) - 1;
    return (program.targets & wanted) != 0 ? wanted : program.targets;
}

tw_status choose_target(Call &call, const Program &program) {
    const auto wanted = static_cast<unsigned>(call.context.target);
    if (wanted >= target_names.size()) {
        return call.fail(TW_BAD_ARGUMENT,
                         "the context's target is %u, which is no tw_target; zero the context", wanted);
    }
    if (call.context.threads < 0) {
        return call.fail(TW_BAD_ARGUMENT, "the context's threads is %d; give a count, or 0 for all",
                         call.context.threads);
    }
    const unsigned best = best_instruction_set();
    const auto built = [&](unsigned target) { return ((program.targets >> target) & 1) != 0; };
    unsigned target = wanted == TW_CPU ? best : wanted;
    while (wanted == TW_CPU && target > TW_BASELINE && !built(target)) {
        --target;
    }
    if (!built(target)) {
        const int other = __builtin_ctz(program.targets);
        return call.fail(TW_UNSUPPORTED,
                         "this library has no code for %s; use the target %s, or compile it for %s",
                         target_names[wanted], target_names[other <= TW_AVX512 ? TW_CPU : other],
                         wanted <= TW_AVX512 ? "x86" : target_names[wanted]);
    }
    if (target > best && target <= TW_AVX512) {
        return call.fail(TW_UNSUPPORTED, "this processor cannot run %s, its best is %s; use the target cpu",
                         target_names[target], target_names[best]);
    }
    call.target = static_cast<tw_target>(target);
    return TW_OK;
}

bool takes_formats(const Program &program, int variant, tw_view *const *views) {
    return inputs_taken(program, variant, views) == program.inputs;
}

tw_status refuse_formats(Call &call, const Program &program, tw_view *const *views) {
    // The error speaks of the variant that comes closest; later variants are the more general.
    const auto closeness = [&](int variant) {
        const int taken = inputs_taken(program, variant, views);
        const int next = std::min(taken, program.inputs - 1);
        return (2 * next) + (program.image_specs(variant)[next].type == views[next]->type ? 1 : 0);
    };
    int closest = 0;
    for (int variant = 0; variant < program.variants; ++variant) {
        closest = closeness(variant) >= closeness(closest) ? variant : closest;
    }
    const int most_taken = closeness(closest) / 2;
    const ImageSpec &spec = program.image_specs(closest)[most_taken];
    const tw_view &view = *views[most_taken];
    if (view.type != spec.type) {
        return call.fail(
            TW_BAD_ARGUMENT,
            "%s is %s, which this code does not take; convert it to %s, or compile a pipeline for it",
            spec.name.data(), type_name(view.type), type_name(spec.type));
    }
    return call.fail(TW_BAD_ARGUMENT,
                     "%s has %d channels, but this library takes %d; compile it for that count",
                     spec.name.data(), view.channels, spec.channels);
}

tw_status read_rectangle(Call &call, const ImageSpec &spec, const tw_view &view, Buffer &buffer) {
    const char *name = spec.name.data();
    buffer.min = {view.x, view.y, 0};
    buffer.extent = {view.width, view.height, view.channels};
    buffer.image = {view.image_width != 0 ? view.image_width : buffer.min[0] + view.width,
                    view.image_height != 0 ? view.image_height : buffer.min[1] + view.height, view.channels};
    if (std::min(view.width, view.height) < 1 || std::max(buffer.image[0], buffer.image[1]) > max_extent) {
        return call.fail(TW_BAD_ARGUMENT,
                         "%s is %dx%d, of an image of %" PRId64 "x%" PRId64
                         "; each side must be from 1 to %d",
                         name, view.width, view.height, buffer.image[0], buffer.image[1], max_extent);
    }
    if (view.channels < 1 || view.channels > max_channels ||
        buffer.image[0] * view.channels > 4L * max_extent) {
        return call.fail(TW_BAD_ARGUMENT,
                         "%s has %d channels; it must have from 1 to %d, and up to 2^30 samples in a row",
                         name, view.channels, max_channels);
    }
    for (int d = 0; d < max_dimensions; ++d) {
        if (buffer.min[d] < 0 || buffer.min[d] + buffer.extent[d] > buffer.image[d]) {
            return call.fail(TW_BAD_ARGUMENT,
                             "%s is %dx%d at (%d, %d), which leaves its image of %" PRId64 "x%" PRId64, name,
                             view.width, view.height, view.x, view.y, buffer.image[0], buffer.image[1]);
        }
        if (d >= spec.dimensions && buffer.extent[d] != 1) {
            return call.fail(TW_BAD_ARGUMENT, "%s is %dx%dx%d, but has only %d dimensions; make the others 1",
                             name, view.width, view.height, view.channels, spec.dimensions);
        }
    }
    return TW_OK;
}

tw_status check_output(Call &call, const ImageSpec &spec, const tw_view &view, const Buffer &buffer) {
    if (view.type != spec.type || view.channels != buffer.image[2]) {
        return call.fail(TW_BAD_ARGUMENT, "%s is %s with %d channels, but the result is %s with %" PRId64,
                         spec.name.data(), type_name(view.type), view.channels, type_name(spec.type),
                         buffer.image[2]);
    }
    if (view.x + view.width > buffer.image[0] || view.y + view.height > buffer.image[1]) {
        return call.fail(
            TW_BAD_ARGUMENT, "%s is %dx%d at (%d, %d), but the result is only %" PRId64 "x%" PRId64,
            spec.name.data(), view.width, view.height, view.x, view.y, buffer.image[0], buffer.image[1]);
    }
    return TW_OK;
}

tw_status check_window(Call &call, const ImageSpec &spec, const Buffer &buffer) {
    constexpr std::array nouns{"columns", "rows", "channels"};
    for (int d = 0; d < max_dimensions; ++d) {
        const std::int64_t last = buffer.min[d] + buffer.extent[d] - 1;
        if (buffer.needed_min[d] < buffer.min[d] || buffer.needed_max[d] > last) {
            return call.fail(TW_BAD_ARGUMENT,
                             "%s has %s %" PRId64 " to %" PRId64 ", but the output needs %" PRId64
                             " to %" PRId64 "; the window function gives what to pass",
                             spec.name.data(), nouns[d], buffer.min[d], last, buffer.needed_min[d],
                             buffer.needed_max[d]);
        }
    }
    return TW_OK;
}

} // namespace tilewright::runtime
