#include "bench/table.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <functional>
#include <map>

namespace tilewright::bench {
namespace {

using Measurements = std::vector<Measurement>;

double ratio(const Measurement &measurement) {
    return measurement.theirs / measurement.ours;
}

template <typename Value>
double geometric_mean(const Measurements &rows, Value value) {
    double sum = 0;
    for (const Measurement &row : rows) {
        sum += std::log(std::invoke(value, row));
    }
    return std::exp(sum / static_cast<double>(rows.size()));
}

void print_row(const Measurements &rows, const std::string &label) {
    const Measurement &worst = *std::ranges::min_element(rows, {}, ratio);
    fmt::print("{:<22} {:>7} {:<28} {:>9.1f} {:>10.1f} {:>6.1f}x {:>8.1f} {:>6.1f}x  {}\n", worst.work,
               worst.threads, label, 1e6 * geometric_mean(rows, &Measurement::ours),
               1e6 * geometric_mean(rows, &Measurement::theirs), geometric_mean(rows, ratio),
               1e6 * geometric_mean(rows, &Measurement::copy), ratio(worst), worst.picture);
}

} // namespace

void print_table(const Measurements &measurements, bool every_row) {
    fmt::print("{:<22} {:>7} {:<28} {:>9} {:>10} {:>7} {:>8} {:>7}\n", "work", "threads", "pictures",
               "ours, us", "OpenCV, us", "ratio", "copy, us", "worst");
    std::map<std::pair<std::string, int>, std::map<std::string, Measurements>> groups;
    for (const Measurement &row : measurements) {
        groups[{row.work, row.threads}][row.size].push_back(row);
    }
    for (const auto &[key, sizes] : groups) {
        Measurements all;
        for (const auto &[size, rows] : sizes) {
            for (const Measurement &row : every_row ? rows : Measurements{}) {
                print_row({row}, size);
            }
            print_row(rows, fmt::format("{} of {}", rows.size(), size));
            all.insert(all.end(), rows.begin(), rows.end());
        }
        print_row(all, fmt::format("all {}", all.size()));
    }
}

} // namespace tilewright::bench
