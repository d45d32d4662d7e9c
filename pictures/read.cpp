#include "generators/error.h"
#include "pictures/picture.h"
#include "pictures/vips.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace tilewright {
namespace {

using vips::VImage;

VImage open(const std::filesystem::path &path) {
    const auto source = vips::VSource::new_from_file(path.c_str());
    return VImage::new_from_source(source, "", VImage::option()->set("fail_on", VIPS_FAIL_ON_WARNING));
}

Picture decode(VImage image) {
    const VipsInterpretation space = image.interpretation();
    if (image.coding() != VIPS_CODING_NONE || space == VIPS_INTERPRETATION_CMYK || space == VIPS_INTERPRETATION_LAB ||
        space == VIPS_INTERPRETATION_LABS) {
        image = image.coding() == VIPS_CODING_RAD ? image.rad2float() : image.colourspace(VIPS_INTERPRETATION_sRGB);
    }
    image = image.autorot();
    const auto *format = std::ranges::find(vips_formats, image.format());
    if (format == vips_formats.end()) {
        throw vips::VError("its samples are complex numbers");
    }
    std::size_t size = 0;
    const std::shared_ptr<void> memory(image.write_to_memory(&size), g_free);
    return {tw_image(memory.get(), static_cast<tw_type>(format - vips_formats.begin()), image.width(), image.height(),
                     image.bands()),
            memory};
}

} // namespace

Picture Picture::allocate(const tw_view &shape) {
    const std::size_t bytes = std::size_t{1} * shape.width * shape.height * shape.channels * tw_type_size(shape.type);
    const std::shared_ptr<void> memory(operator new(bytes), [](void *data) { operator delete(data); });
    return {tw_image(memory.get(), shape.type, shape.width, shape.height, shape.channels), memory};
}

Picture read_picture(const std::filesystem::path &path) {
    if (access(path.c_str(), R_OK) != 0) {
        throw Error(fmt::format("cannot read {}: {}", path.string(), g_strerror(errno)));
    }
    start_vips();
    try {
        return decode(open(path));
    } catch (const vips::VError &) {
        throw Error(fmt::format("cannot read {}: {}", path.string(), vips_reason()));
    }
}

} // namespace tilewright
