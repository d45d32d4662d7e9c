#include "bench/table.h"

#include <array>
#include <cmath>
#include <fmt/format.h>
#include <fmt/os.h>
#include <set>

namespace tilewright::bench {

void draw_chart(const Measurements &measurements, const std::string &peer,
                const std::filesystem::path &file) {
    constexpr int left = 130;
    constexpr int top = 56;
    constexpr int bar = 11;
    constexpr int per_doubling = 110;
    constexpr std::array colours{"#1f5fa8", "#e08a1e", "#3a9d5d", "#8a5fbf"};

    std::set<int> thread_counts;
    for (const Measurement &row : measurements) {
        thread_counts.insert(row.threads);
    }
    const int pitch = (bar * static_cast<int>(thread_counts.size())) + 8;
    const auto names = operator_means(measurements, *thread_counts.begin());
    const int bottom = top + (pitch * static_cast<int>(names.size()));

    auto svg = fmt::output_file(file.string());
    svg.print(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{}" font-family="sans-serif" font-size="12">)"
        "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        "<text x=\"{}\" y=\"20\" font-size=\"14\">Times as fast as OpenCV {}</text>\n",
        bottom + 26, left, peer);
    for (int doubling = 0; doubling <= 5; ++doubling) {
        svg.print("<path d=\"M{0} {1}V{2}\" stroke=\"#ccc\"/><text x=\"{0}\" y=\"{3}\" "
                  "text-anchor=\"middle\">{4}x</text>\n",
                  left + (doubling * per_doubling), top - 4, bottom, bottom + 16, 1 << doubling);
    }
    for (int y = top; const auto &[name, ratio] : names) {
        svg.print("<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>\n", left - 10, y + (pitch / 2),
                  name);
        y += pitch;
    }
    for (int series = 0; const int threads : thread_counts) {
        const char *colour = colours[series % colours.size()];
        svg.print("<text x=\"{}\" y=\"40\" fill=\"{}\">{} thread{}</text>\n", left + (90 * series), colour,
                  threads, threads == 1 ? "" : "s");
        for (int y = top + (bar * series++);
             const auto &[name, ratio] : operator_means(measurements, threads)) {
            const double end = left + (per_doubling * std::log2(ratio));
            svg.print("<path d=\"M{} {}H{:.0f}v{}H{}\" fill=\"{}\"/><text x=\"{:.0f}\" y=\"{}\" "
                      "font-size=\"10\">{:.1f}</text>\n",
                      left, y, end, bar - 1, left, colour, std::max<double>(end, left) + 4, y + bar - 2,
                      ratio);
            y += pitch;
        }
    }
    svg.print("</svg>\n");
}

} // namespace tilewright::bench
