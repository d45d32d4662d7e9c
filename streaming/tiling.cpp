#include "streaming/tiling.h"

#include "pictures/rows.h"

#include <algorithm>
#include <utility>

namespace tilewright {
namespace {

/// The runtime takes no empty view, so one pixel stands in.
tw_view at_least_a_pixel(tw_view view) {
    if (view.height == 0) {
        view = {.type = view.type,
                .width = 1,
                .height = 1,
                .channels = view.channels,
                .x = view.x,
                .y = view.y,
                .image_width = view.image_width,
                .image_height = view.image_height};
    }
    return view;
}

} // namespace

Tiling::Tiling(std::vector<Executable> passes, std::vector<tw_view> inputs, int outputs,
               std::vector<double> scalars)
    : passes_(std::move(passes)), inputs_(std::move(inputs)), scalars_(std::move(scalars)) {
    const std::size_t own = inputs_.size();
    inputs_.resize(own + passes_.size() - 1, tw_image(nullptr, TW_U8, 1, 1, 1));
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
        const bool is_last = pass + 1 == passes_.size();
        std::vector<tw_view> views = inputs_;
        views.resize(views.size() + (is_last ? outputs : 2));
        passes_[pass].shape(views, scalars_);
        outputs_.emplace_back(views.begin() + std::ssize(inputs_), views.end());
        if (!is_last) {
            inputs_[own + pass] = tw_image(nullptr, TW_U8, views.back().width * 8, views.back().height, 1);
        }
    }
}

std::vector<tw_view> Tiling::views(int pass, const Rectangle &rectangle) const {
    const tw_view &first = outputs(pass)[0];
    std::vector<tw_view> views = inputs_;
    for (tw_view view : outputs(pass)) {
        const auto scaled = [](std::int64_t at, int to, int from) {
            return static_cast<int>(at * to / from);
        };
        view.image_width = view.width;
        view.image_height = view.height;
        view.x = scaled(rectangle.left, view.image_width, first.width);
        view.y = scaled(rectangle.top, view.image_height, first.height);
        view.width = scaled(rectangle.right, view.image_width, first.width) - view.x;
        view.height =
            view.width == 0 ? 0 : scaled(rectangle.bottom, view.image_height, first.height) - view.y;
        views.push_back(view);
    }
    // The window of an input that is never read is whatever was offered, so two offers tell it apart.
    std::vector<tw_view> whole = views;
    std::ranges::transform(whole, whole.begin(), at_least_a_pixel);
    std::vector<tw_view> corner = whole;
    for (tw_view &view : std::span(corner).first(inputs_.size())) {
        view.x = std::exchange(view.width, 1) - 1;
        view.y = std::exchange(view.height, 1) - 1;
    }
    passes_[pass].window(whole, scalars_);
    passes_[pass].window(corner, scalars_);
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        views[i] = corner[i];
        if (whole[i].width != corner[i].width || whole[i].height != corner[i].height) {
            views[i].height = 0;
        }
    }
    return views;
}

std::vector<Rectangle> Tiling::strips(int pass, const Rectangle &rectangle, std::int64_t bytes) const {
    const auto &[left, top, right, bottom] = rectangle;
    const std::int64_t height = bottom - top;
    const auto strip = [&](std::int64_t number, std::int64_t count) {
        return Rectangle{left, top + static_cast<int>(number * height / count), right,
                         top + static_cast<int>((number + 1) * height / count)};
    };
    const auto bytes_of = [&](const Rectangle &part) {
        std::int64_t sum = 0;
        for (const tw_view &view : views(pass, part)) {
            sum += packed_bytes(view);
        }
        return sum;
    };
    const std::int64_t all = bytes_of(rectangle);
    std::int64_t count = std::min((all / bytes) + 1, height);
    // Strips that are mostly halo would save little memory, and cost much time.
    while (count > 1 && bytes_of(strip(count / 2, count)) > 2 * all / count) {
        count = count * 3 / 4;
    }
    std::vector<Rectangle> parts;
    for (std::int64_t number = 0; number < count; ++number) {
        parts.push_back(strip(number, count));
    }
    return parts;
}

void Tiling::run(int pass, std::vector<tw_view> views, const tw_context &context) const {
    std::vector<std::vector<double>> pixels(views.size());
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (views[i].height == 0) {
            pixels[i].resize(views[i].channels);
            views[i] = at_least_a_pixel(views[i]);
            views[i].data = pixels[i].data();
        }
    }
    passes_.at(pass).run(std::move(views), scalars_, context);
}

} // namespace tilewright
