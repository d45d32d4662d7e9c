#include "bench/table.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <functional>

namespace tilewright::bench {
namespace {

template <typename Rows, typename Value>
double geometric_mean(const Rows &rows, Value value) {
    double sum = 0;
    for (const auto &row : rows) {
        sum += std::log(std::invoke(value, row));
    }
    return std::exp(sum / static_cast<double>(rows.size()));
}

/// In the order of their first rows.
template <typename Key>
std::vector<Measurements> grouped(const Measurements &rows, Key key) {
    std::vector<Measurements> groups;
    for (const Measurement &row : rows) {
        const auto group = std::ranges::find(groups, std::invoke(key, row), [&](const Measurements &other) {
            return std::invoke(key, other[0]);
        });
        (group != groups.end() ? *group : groups.emplace_back()).push_back(row);
    }
    return groups;
}

void print_row(const Measurements &rows, const std::string &size) {
    const Measurement &worst = *std::ranges::min_element(rows, {}, &Measurement::ratio);
    const auto microseconds = [&](double Measurement::*time) { return 1e6 * geometric_mean(rows, time); };
    fmt::print("{:<26} {:>7} {:<16} {:>9.1f} {:>10.1f} {:>6.1f}x {:>8.1f}{}\n", worst.work, worst.threads,
               size, microseconds(&Measurement::ours), microseconds(&Measurement::theirs),
               geometric_mean(rows, &Measurement::ratio), microseconds(&Measurement::copy),
               rows.size() > 1
                   ? fmt::format("  worst of {}: {:.1f}x on {}", rows.size(), worst.ratio(), worst.picture)
                   : "");
}

} // namespace

void print_table(const Measurements &measurements, bool every_row) {
    fmt::print("{:<26} {:>7} {:<16} {:>9} {:>10} {:>7} {:>8}\n", "work", "threads", "size", "ours, us",
               "OpenCV, us", "ratio", "copy, us");
    for (const Measurements &work :
         grouped(measurements, [](const Measurement &row) { return std::pair(row.work, row.threads); })) {
        const std::vector<Measurements> sizes = grouped(work, &Measurement::size);
        for (const Measurements &rows : sizes) {
            for (const Measurement &row : every_row &&rows.size() > 1 ? rows : Measurements{}) {
                print_row({row}, row.picture);
            }
            print_row(rows, rows[0].size);
        }
        if (work.size() > sizes.size()) {
            print_row(work, "all");
        }
    }
}

std::vector<std::pair<std::string, double>> operator_means(const Measurements &measurements, int threads) {
    Measurements rows;
    std::ranges::copy_if(measurements, std::back_inserter(rows),
                         [&](const Measurement &row) { return row.threads == threads && row.size != tiny; });
    std::vector<std::pair<std::string, double>> means;
    for (const Measurements &op : grouped(rows, &Measurement::op)) {
        means.emplace_back(op[0].op, geometric_mean(op, &Measurement::ratio));
    }
    means.emplace_back("all operators", geometric_mean(means, &std::pair<std::string, double>::second));
    return means;
}

} // namespace tilewright::bench
