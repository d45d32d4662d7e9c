#include "pictures/vips.h"

#include "generators/error.h"

namespace tilewright {

void start_vips() {
    static const bool started = [] {
        // Its warnings are about metadata. Damage to the pixels is an error.
        g_log_set_handler(
            "VIPS", G_LOG_LEVEL_WARNING, [](const char *, GLogLevelFlags, const char *, void *) {}, nullptr);
        const bool running = VIPS_INIT("tilewright") == 0;
        // A file may change between two reads.
        vips_cache_set_max(0);
        return running;
    }();
    if (!started) {
        throw Error("cannot start libvips: " + vips_reason());
    }
    vips_error_clear();
}

vips::VImage vips_image_of(const tw_view &view) {
    start_vips();
    VipsInterpretation space = view.channels < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
    if (view.type == TW_U16) {
        space = view.channels < 3 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16;
    }
    return vips::VImage::new_from_memory(view.data, packed_bytes(view), view.width, view.height,
                                         view.channels, vips_formats[view.type])
        .copy(vips::VImage::option()->set("interpretation", space));
}

std::string vips_reason() {
    const std::string lines = vips_error_buffer();
    return lines.substr(0, lines.find('\n'));
}

} // namespace tilewright
