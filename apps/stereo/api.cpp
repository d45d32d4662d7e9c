#include "apps/common/calls.h"
#include "apps/stereo/scene.h"
#include "runtime/layout.h"

#include <cmath>
#include <fmt/format.h>

namespace tilewright::stereo {
namespace {

using runtime::Layout;

void check_view(const tw_context &context, const char *name, const tw_view *view, const tw_view *left) {
    if (view == nullptr || view->data == nullptr) {
        throw UsageError(fmt::format("{} is null", name));
    }
    if (view->width < 1 || view->height < 1 || view->channels != 1 || view->batch > 1) {
        throw UsageError(fmt::format("{} is {}x{} with {} channels, and must be one image of one channel",
                                     name, view->width, view->height, view->channels));
    }
    if (view->width != left->width || view->height != left->height) {
        throw UsageError(fmt::format("left is {}x{} and {} is {}x{}, but they must be of one size",
                                     left->width, left->height, name, view->width, view->height));
    }
    if (view->memory == TW_DEVICE && context.target != TW_CUDA) {
        throw UsageError(fmt::format("{} is on the device, which needs the target TW_CUDA", name));
    }
}

tw_view part_of(const tw_view *view, const Rectangle &part) {
    return view != nullptr ? apps::part_of(*view, part.x, part.y, part.width, part.height) : tw_view{};
}

Scene scene_of(const tw_context &context, const tw_view *left, const tw_view *right,
               const tw_stereo_options &options) {
    for (const auto &[name, view] : {std::pair{"left", left}, {"right", right}}) {
        check_view(context, name, view, left);
        if (view->type != TW_U8 && view->type != TW_U16 && view->type != TW_F32) {
            throw UsageError(fmt::format("{} must be u8, u16 or f32", name));
        }
    }
    Scene scene;
    scene.width = left->width;
    scene.height = left->height;
    scene.no_data.fill(options.has_no_data != 0 ? static_cast<float>(options.no_data) : NAN);
    scene.read = [=](int side, const Rectangle &part) { return part_of(side == 0 ? left : right, part); };
    return scene;
}

/// `earlier` are the images that it must not overwrite.
void check_output(const tw_context &context, const char *name, const tw_view *view, tw_type type,
                  std::vector<const tw_view *> &earlier) {
    check_view(context, name, view, earlier.front());
    if (view->type != type) {
        throw UsageError(fmt::format("{} must be {}", name, type == TW_U8 ? "u8" : "f32"));
    }
    for (const tw_view *other : earlier) {
        if (Layout::of(*view).overlaps(Layout::of(*other))) {
            throw UsageError(fmt::format("{} shares memory with another image", name));
        }
    }
    earlier.push_back(view);
}

} // namespace
} // namespace tilewright::stereo

using namespace tilewright; // NOLINT(google-build-using-namespace)

tw_status tw_stereo(tw_context *context, const tw_view *left, const tw_view *right,
                    const tw_stereo_options *options, const tw_view *heights, const tw_view *confidence,
                    const tw_view *filled) {
    return apps::guarded(context, "tw_stereo", [&](tw_context &used) {
        const tw_stereo_options chosen = options != nullptr ? *options : tw_stereo_options{};
        stereo::Scene scene = stereo::scene_of(used, left, right, chosen);
        std::vector images{left, right};
        stereo::check_output(used, "heights", heights, TW_F32, images);
        if (confidence != nullptr) {
            stereo::check_output(used, "confidence", confidence, TW_F32, images);
        }
        if (filled != nullptr) {
            stereo::check_output(used, "filled", filled, TW_U8, images);
        }
        scene.results = [&](const stereo::Rectangle &part) {
            return stereo::Results{stereo::part_of(heights, part), stereo::part_of(confidence, part),
                                   stereo::part_of(filled, part)};
        };
        scene.written = [](const stereo::Rectangle &) {};
        stereo::match(used, scene, chosen);
    });
}

tw_status tw_stereo_find_range(tw_context *context, const tw_view *left, const tw_view *right,
                               tw_stereo_options *options) {
    return apps::guarded(context, "tw_stereo_find_range", [&](tw_context &used) {
        if (options == nullptr) {
            throw UsageError("options is null");
        }
        const stereo::Range range =
            stereo::find_range(used, stereo::scene_of(used, left, right, *options), *options);
        options->has_range = 1;
        options->min_disparity = range.least;
        options->max_disparity = range.most;
    });
}

void tw_stereo_margins(const tw_stereo_options *options, int32_t *columns, int32_t *rows) {
    const stereo::Margins margins =
        stereo::margins_for({options->min_disparity, options->max_disparity}, options->vertical);
    *columns = margins.columns;
    *rows = margins.rows;
}
