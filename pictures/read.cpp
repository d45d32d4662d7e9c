#include "generators/error.h"
#include "pictures/netpbm.h"
#include "pictures/plain_tiff.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilewright {
namespace {

using vips::VImage;

VImage open(const std::filesystem::path &path, std::string_view bytes) {
    if (bytes.starts_with("II") || bytes.starts_with("MM")) {
        if (const auto image = read_plain_tiff(path)) {
            return *image;
        }
    }
    // libvips hands what it does not know to ImageMagick, which takes even plain text for a picture.
    const char *loader = bytes.empty() ? nullptr : vips_foreign_find_load_buffer(bytes.data(), bytes.size());
    if (loader == nullptr ||
        (std::string_view(loader).find("Magick") != std::string_view::npos && !bytes.starts_with("BM"))) {
        throw Error("its first bytes are those of no known format");
    }
    vips_error_clear();
    return VImage::new_from_buffer(bytes.data(), bytes.size(), "",
                                   VImage::option()->set("fail_on", VIPS_FAIL_ON_ERROR));
}

Picture decode(VImage image) {
    const VipsInterpretation space = image.interpretation();
    if (image.coding() != VIPS_CODING_NONE || space == VIPS_INTERPRETATION_CMYK ||
        space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABS) {
        image = image.coding() == VIPS_CODING_RAD ? image.rad2float()
                                                  : image.colourspace(VIPS_INTERPRETATION_sRGB);
    }
    image = image.autorot();
    const auto *format = std::ranges::find(vips_formats, image.format());
    if (format == vips_formats.end()) {
        throw Error("its samples are complex numbers");
    }
    std::size_t size = 0;
    const std::shared_ptr<void> memory(image.write_to_memory(&size), g_free);
    // When a decoder fails on one of its threads, libvips may only leave a message.
    if (!vips_reason().empty()) {
        throw vips::VError();
    }
    return {tw_image(memory.get(), static_cast<tw_type>(format - vips_formats.begin()), image.width(),
                     image.height(), image.bands()),
            memory};
}

} // namespace

Picture Picture::allocate(const tw_view &shape) {
    const std::size_t bytes =
        std::size_t{1} * shape.width * shape.height * shape.channels * tw_type_size(shape.type);
    const std::shared_ptr<void> memory(operator new(bytes), [](void *data) { operator delete(data); });
    return {tw_image(memory.get(), shape.type, shape.width, shape.height, shape.channels), memory};
}

Picture read_picture(const std::filesystem::path &path) {
    char *data = nullptr;
    std::size_t size = 0;
    if (g_file_get_contents(path.c_str(), &data, &size, nullptr) == 0) {
        throw Error(fmt::format("cannot read {}: {}", path.string(),
                                g_strerror(std::filesystem::is_directory(path) ? EISDIR : errno)));
    }
    const std::unique_ptr<char, decltype(&g_free)> owner(data, g_free);
    const std::string_view bytes(data, size);
    const auto refusal = [&](const std::string &reason) {
        return Error(fmt::format("cannot read {}: it is damaged or cut short, or not a picture ({})",
                                 path.string(), reason));
    };
    start_vips();
    try {
        if (const auto picture = decode_netpbm(bytes)) {
            return *picture;
        }
        return decode(open(path, bytes));
    } catch (const vips::VError &) {
        throw refusal(vips_reason());
    } catch (const Error &error) {
        throw refusal(error.what());
    }
}

} // namespace tilewright
