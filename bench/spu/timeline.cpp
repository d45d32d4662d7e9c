#include "bench/spu/timeline.h"

#include <array>
#include <fmt/format.h>
#include <map>
#include <span>

namespace tilewright::bench {

std::string draw_timeline(const tw_spu_trace &trace, int spes, const std::string &title) {
    constexpr int left = 50;
    constexpr int top = 50;
    constexpr int width = 740;
    constexpr int pitch = 32;
    struct Style {
        const char *name, *colour;
        int offset, height;
    };
    // By tw_spu_activity.
    constexpr std::array styles{Style{"compute", "#1f5fa8", 0, 12}, Style{"waits for DMA", "#c8372d", 0, 12},
                                Style{"waits for an SPE", "#d0d0d0", 0, 12}, Style{"get", "#3a9d5d", 14, 5},
                                Style{"put", "#e08a1e", 20, 5}};
    const int bottom = top + (pitch * spes);
    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="12">)"
        "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
        left + width + 10, bottom + 20);
    const auto label = [&](int x, int y, const std::string &text, const char *anchor = "start") {
        svg += fmt::format("<text x=\"{}\" y=\"{}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor, text);
    };
    label(left, 16, title);
    label(left, bottom + 12, "0");
    label(left + width, bottom + 12, fmt::format("{} simulated cycles", trace.cycles), "end");
    for (int spe = 0; spe < spes; ++spe) {
        label(4, top + (pitch * spe) + 11, fmt::format("SPE {}", spe));
    }

    std::map<int, std::string> paths;
    const double scale = width / static_cast<double>(trace.cycles);
    for (const tw_spu_event &event : std::span(trace.events, trace.count)) {
        const Style &style = styles[event.activity];
        if (const double length = static_cast<double>(event.end - event.start) * scale; length >= 0.3) {
            paths[event.activity] +=
                fmt::format("M{:.1f} {}h{:.1f}", left + (static_cast<double>(event.start) * scale),
                            top + (pitch * event.spe) + style.offset + (style.height / 2), length);
        }
    }
    for (int i = 0; i < std::ssize(styles); ++i) {
        const int key = left + (140 * i);
        svg += fmt::format("<path stroke=\"{}\" stroke-width=\"{}\" d=\"M{} 33h14{}\"/>\n", styles[i].colour,
                           styles[i].height, key, paths[i]);
        label(key + 20, 37, styles[i].name);
    }
    return svg + "</svg>\n";
}

} // namespace tilewright::bench
