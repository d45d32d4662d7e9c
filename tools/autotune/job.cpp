#include "tools/autotune/job.h"

#include "runtime/names.h"

#include <algorithm>

using tilewright::target_names;
using tilewright::type_names;

void to_json(nlohmann::json &json, tw_type type) {
    json = type_names.at(type);
}
void to_json(nlohmann::json &json, tw_target target) {
    json = target_names.at(target);
}
void from_json(const nlohmann::json &json, tw_type &type) {
    type = static_cast<tw_type>(
        (std::ranges::find(type_names, json.get<std::string>()) - type_names.begin()) % type_names.size());
}
void from_json(const nlohmann::json &json, tw_target &target) {
    target = static_cast<tw_target>(
        (std::ranges::find(target_names, json.get<std::string>()) - target_names.begin()) %
        target_names.size());
}

namespace tilewright::tune {

std::size_t Shape::bytes() const {
    return static_cast<std::size_t>(width) * height * channels * tw_type_size(type);
}

tw_view Shape::view(const void *data) const {
    tw_view view = tw_image(data, type, width, height, channels);
    const std::int64_t sample = tw_type_size(type);
    view.pixel_stride = planar ? sample : sample * channels;
    view.row_stride = view.pixel_stride * width;
    view.channel_stride = planar ? view.row_stride * height : sample;
    return view;
}

} // namespace tilewright::tune
