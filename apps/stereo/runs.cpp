#include "apps/stereo/runs.h"

#include <algorithm>
#include <climits>

namespace tilewright::stereo {
namespace {

constexpr Range nothing{INT_MAX, INT_MIN};
/// How far an offset may be from twice the coarser one.
constexpr int doubt = 1;
/// The side of a coarse cell, in fine pixels.
constexpr int cell_reach = 2 * cell_side;

Range joined(Range a, Range b) {
    return {std::min(a.least, b.least), std::max(a.most, b.most)};
}

Range sure_range(const Cells &cells) {
    Range all = nothing;
    for (int y = 0; y < cells.rows(); ++y) {
        for (int x = 0; x < cells.columns(); ++x) {
            if (cells.is_sure(x, y)) {
                all = joined(all, cells.range(x, y, 2));
            }
        }
    }
    return all;
}

/// The cells under a block.
class Footprint {
public:
    Footprint(const Cells &cells, int x, int y)
        : cells_(cells), across_{x / cell_reach, (x + block_columns - 1) / cell_reach},
          down_{y / cell_reach, (y + block_rows - 1) / cell_reach} {}

    /// Calls visit(x, y) for the cells that are up to `reach` from the block.
    template <typename Visit>
    void each(int reach, const Visit &visit) const {
        for (int y = std::max(down_.least - reach, 0); y <= std::min(down_.most + reach, cells_.rows() - 1);
             ++y) {
            for (int x = std::max(across_.least - reach, 0);
                 x <= std::min(across_.most + reach, cells_.columns() - 1); ++x) {
                visit(x, y);
            }
        }
    }

private:
    const Cells &cells_;
    Range across_, down_;
};

/// Whether a block lies on one surface, which the coarser level saw all of.
bool is_calm(const Cells &cells, const Footprint &block) {
    constexpr int most_unmatched = 2;
    bool calm = true;
    block.each(0, [&](int x, int y) {
        const Range found = cells.range(x, y, 2);
        calm = calm && cells.count(x, y) >= (cell_side * cell_side) - most_unmatched &&
               found.most - found.least <= run_length;
    });
    return calm;
}

/// Adds the offsets found under a block. If some of it went unmatched, a surface beside it may reach in, so
/// those around it count too. Returns whether any cell was matched.
bool gather(const Cells &cells, const Footprint &block, std::vector<Range> &wanted) {
    constexpr int fewest = 4;
    constexpr int furthest = 4;
    bool is_whole = true;
    block.each(0, [&](int x, int y) { is_whole = is_whole && cells.is_matched(x, y); });
    bool has_match = false;
    for (int reach = is_whole ? 0 : 1; reach <= furthest && wanted.empty(); reach = std::max(2 * reach, 1)) {
        block.each(reach, [&](int x, int y) {
            if (cells.count(x, y) >= fewest) {
                const Range found = cells.range(x, y, 2);
                wanted.push_back({found.least - doubt, found.most + doubt});
                has_match = has_match || (reach <= 1 && cells.is_matched(x, y));
            }
        });
    }
    return has_match;
}

/// Adds the fewest runs that cover what is both wanted and allowed.
void cover(int x, int y, std::vector<Range> &wanted, Range allowed, std::vector<Run> &runs) {
    std::ranges::sort(wanted, {}, &Range::least);
    const std::size_t start = runs.size();
    int next = allowed.least;
    int last = INT_MIN;
    for (const Range &range : wanted) {
        const int most = std::min(range.most, allowed.most);
        for (int first = std::max(range.least, next); first <= most; first = next) {
            runs.push_back({x, y, first, std::min(run_length, allowed.most - first + 1)});
            next = first + run_length;
        }
        last = std::max(last, most);
    }
    if (runs.size() == start) {
        runs.push_back({x, y, allowed.least, 1});
    } else if (runs.size() == start + 1) {
        // What a lone run has to spare goes to both of its ends.
        Run &run = runs.back();
        run.first = std::max(run.first - ((next - 1 - last) / 2), allowed.least);
        run.count = std::min(run_length, allowed.most - run.first + 1);
    }
}

} // namespace

bool Cells::is_sure(int x, int y) const {
    int matched = 0;
    for (int j = -1; j <= 1 && is_matched(x, y); ++j) {
        for (int i = -1; i <= 1; ++i) {
            matched +=
                is_matched(std::clamp(x + i, 0, columns() - 1), std::clamp(y + j, 0, rows() - 1)) ? 1 : 0;
        }
    }
    return matched >= 7;
}

std::vector<Run> plan_runs(int columns, int rows, Range range, const Cells *coarse, Effort effort) {
    const Range seen = coarse != nullptr ? sure_range(*coarse) : nothing;
    std::vector<Run> runs;
    std::vector<Range> wanted;
    for (int y = 0; y < rows; y += block_rows) {
        for (int x = 0; x < columns; x += block_columns) {
            wanted.clear();
            if (seen.is_empty()) {
                wanted.push_back(range);
            } else if (effort == Effort::checking && is_calm(*coarse, Footprint(*coarse, x, y))) {
                runs.push_back({x, y, 0, 0});
                continue;
            } else if (!gather(*coarse, Footprint(*coarse, x, y), wanted) && effort == Effort::thorough) {
                wanted.push_back({seen.least - (run_length / 2), seen.most + (run_length / 2)});
            }
            // Other offsets take the whole block out of the image.
            const Range allowed{std::max(range.least, 1 - block_columns - x),
                                std::min(range.most, columns - 1 - x)};
            cover(x, y, wanted, allowed, runs);
        }
    }
    return runs;
}

} // namespace tilewright::stereo
