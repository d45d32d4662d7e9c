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

std::string vips_reason() {
    const std::string lines = vips_error_buffer();
    return lines.substr(0, lines.find('\n'));
}

} // namespace tilewright
