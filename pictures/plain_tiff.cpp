#include "pictures/plain_tiff.h"

#include "runtime/names.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <tiffio.h>
#include <vector>

namespace tilewright {
namespace {

template <typename T>
T field(TIFF *file, std::uint32_t tag, T otherwise) {
    TIFFGetField(file, tag, &otherwise);
    return otherwise;
}

VipsBandFormat band_format(TIFF *file) {
    const std::size_t kind = field<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const std::string name = fmt::format("{}{}", std::string_view("?uif?")[std::min<std::size_t>(kind, 4)],
                                         field<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE, 1));
    const auto *type = std::ranges::find(type_names, name);
    return type == type_names.end() ? VIPS_FORMAT_NOTSET : vips_formats[type - type_names.begin()];
}

/// Copies each tile or strip, of each plane, to its place in `image`.
void read_blocks(TIFF *file, VipsImage *image, bool separate) {
    const bool tiled = TIFFIsTiled(file) != 0;
    const std::int64_t width = field<std::uint32_t>(file, TIFFTAG_TILEWIDTH, image->Xsize);
    const std::int64_t height =
        field<std::uint32_t>(file, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, image->Ysize);
    const std::int64_t bytes = separate ? VIPS_IMAGE_SIZEOF_ELEMENT(image) : VIPS_IMAGE_SIZEOF_PEL(image);
    const std::unique_ptr<char, decltype(&g_free)> block(
        static_cast<char *>(g_try_malloc(tiled ? TIFFTileSize(file) : TIFFStripSize(file))), g_free);
    std::uint32_t number = 0;
    for (int plane = 0; plane < (separate ? image->Bands : 1); ++plane) {
        for (std::int64_t top = 0; top < image->Ysize; top += height) {
            for (std::int64_t left = 0; left < image->Xsize; left += width) {
                if (block == nullptr || (tiled ? TIFFReadEncodedTile
                                               : TIFFReadEncodedStrip)(file, number++, block.get(), -1) < 0) {
                    throw vips::VError();
                }
                for (std::int64_t y = top; y < std::min<std::int64_t>(top + height, image->Ysize); ++y) {
                    for (std::int64_t x = left; x < std::min<std::int64_t>(left + width, image->Xsize); ++x) {
                        std::memcpy(VIPS_IMAGE_ADDR(image, x, y) + (plane * bytes),
                                    block.get() + ((((y - top) * width) + x - left) * bytes), bytes);
                    }
                }
            }
        }
    }
}

} // namespace

std::optional<vips::VImage> read_plain_tiff(const std::filesystem::path &path) {
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> owner(TIFFOpen(path.c_str(), "r"), TIFFClose);
    TIFF *file = owner.get();
    if (file == nullptr) {
        return std::nullopt;
    }
    constexpr std::uint16_t unnamed = 0xFFFF;
    const std::uint16_t photometric = field(file, TIFFTAG_PHOTOMETRIC, unnamed);
    const bool separate = field<std::uint16_t>(file, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    const bool plain = photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB;
    const bool tiled_planes = plain && separate && TIFFIsTiled(file) != 0;
    if ((photometric != unnamed && !tiled_planes) || band_format(file) == VIPS_FORMAT_NOTSET) {
        return std::nullopt;
    }
    const auto side = [&](std::uint32_t tag) {
        return static_cast<int>(std::min<std::uint32_t>(field(file, tag, 0U), VIPS_MAX_COORD));
    };
    vips::VImage image(vips_image_new_memory());
    vips_image_init_fields(image.get_image(), side(TIFFTAG_IMAGEWIDTH), side(TIFFTAG_IMAGELENGTH),
                           field<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL, 1), band_format(file),
                           VIPS_CODING_NONE, VIPS_INTERPRETATION_MULTIBAND, 1, 1);
    if (image.width() == VIPS_MAX_COORD || image.height() == VIPS_MAX_COORD ||
        vips_image_write_prepare(image.get_image()) != 0) {
        throw vips::VError();
    }
    read_blocks(file, image.get_image(), separate);
    image.set(VIPS_META_ORIENTATION, int{field<std::uint16_t>(file, TIFFTAG_ORIENTATION, 1)});
    return image;
}

} // namespace tilewright
