#pragma once

#include <string>
#include <vector>

namespace tilewright::bench {

struct Measurement {
    std::string work;
    int threads;
    std::string size; ///< The class of sizes under which the table counts it.
    std::string picture;
    double ours, theirs, copy; ///< Seconds.
};

/// Prints geometric means for each work, thread count and size, and with `every_row` each measurement too.
void print_table(const std::vector<Measurement> &measurements, bool every_row);

} // namespace tilewright::bench
