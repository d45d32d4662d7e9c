#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tilewright::bench {

struct Measurement {
    std::string op, work;
    int threads;
    std::string size; ///< The class of sizes under which the table counts it.
    std::string picture;
    double ours, theirs, copy; ///< Seconds.

    [[nodiscard]] double ratio() const { return theirs / ours; }
};

using Measurements = std::vector<Measurement>;

/// The size at which the cost of a call matters more than that of its pixels. It is in no mean.
inline constexpr const char *tiny = "64x64";

/// Prints geometric means for each work, thread count and size, and with `every_row` each measurement too.
void print_table(const Measurements &measurements, bool every_row);

/// The geometric mean of each operator's ratios, and last the mean of those.
std::vector<std::pair<std::string, double>> operator_means(const Measurements &measurements, int threads);

/// Draws those as bars, in SVG.
void draw_chart(const Measurements &measurements, const std::string &peer, const std::filesystem::path &file);

} // namespace tilewright::bench
