#include "apps/avs/syntax/tables.h"
#include "tests/avs/writer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tilewright::test {
namespace {

class SliceWriter {
public:
    SliceWriter(BitWriter &bits, const Recipe &recipe, const SliceSyntax &slice, Random &random)
        : bits_(bits), recipe_(recipe), slice_(slice), random_(random), qp_(slice.qp),
          modes_((2 * slice.rows) + 1, std::vector<int>((2 * slice.columns) + 1, no_mode)) {}

    void write() {
        int run = 0;
        for (y_ = 0; y_ < slice_.rows; ++y_) {
            for (x_ = 0; x_ < slice_.columns; ++x_) {
                for (int block = 0; block < 4; ++block) {
                    mode_at(block, 0, 0) = recipe_.chroma_format == 0 ? dc : no_mode;
                }
                if (slice_.type == 'I') {
                    write_intra(-1);
                } else if (slice_.type != 'p' && slice_.type != 'b' &&
                           (must_be_intra() || random_.chance(0.7))) {
                    write_coded(std::exchange(run, 0));
                } else if (slice_.has_skip_runs) {
                    ++run;
                } else {
                    bits_.golomb(0);
                }
            }
        }
        if (run > 0) {
            bits_.golomb(run);
        }
    }

private:
    static constexpr int no_mode = -1, vertical = 0, horizontal = 1, dc = 2;

    int &mode_at(int block, int dx, int dy) {
        return modes_[(2 * y_) + (block / 2) + 1 + dy][(2 * x_) + (block % 2) + 1 + dx];
    }

    [[nodiscard]] bool must_be_intra() const {
        return recipe_.has_long_slices && x_ + 1 == slice_.columns && y_ + 1 == slice_.rows;
    }

    void write_coded(int run) {
        if (slice_.has_skip_runs) {
            bits_.golomb(run);
        }
        const int first_intra = slice_.type == 'P' ? 5 : 24;
        const int pattern = random_.chance(0.3) ? 0 : random_.between(0, 63);
        const int type = must_be_intra() || random_.chance(0.15) ? first_intra + pattern
                                                                 : random_.between(1, first_intra - 1);
        bits_.golomb(type - (slice_.has_skip_runs ? 1 : 0));
        if (type >= first_intra) {
            write_intra(pattern);
            return;
        }
        const int reach = random_.pick({1, 1, 6, 6, 6, 40, 200});
        for (int left = 2 * (slice_.type == 'P' ? write_references(type) : write_directions(type)); left > 0;
             --left) {
            bits_.signed_golomb(random_.between(-reach, reach) * (recipe_.has_even_vectors ? 2 : 1));
        }
        bits_.put(random_.between(0, 1), slice_.has_weight_flags ? 1 : 0);
        bits_.golomb(pattern);
        write_residual(avs::inter_patterns[pattern], avs::inter_tables);
    }

    /// Each gives how many vectors follow.
    int write_references(int type) {
        const int count = std::array{0, 1, 2, 2, 4}[type];
        bits_.put(random_.between(0, 15), slice_.has_one_reference ? 0 : count);
        return count;
    }
    int write_directions(int type) {
        if (type < 23) {
            return (type > 1 ? 1 : 0) + (type > 4 ? 1 : 0);
        }
        int count = 0;
        for (int block = 0; block < 4; ++block) {
            const int direction = random_.between(0, 3);
            bits_.put(direction, 2);
            count += direction != 0 ? 1 : 0;
        }
        return count;
    }

    /// The pattern is -1 unless the macroblock's type has given it.
    void write_intra(int pattern) {
        for (int block = 0; block < 4; ++block) {
            const int least = std::min(mode_at(block, -1, 0), mode_at(block, 0, -1));
            const int guess = least == no_mode ? dc : least;
            int mode = random_.between(0, 4);
            if ((x_ == 0 && block % 2 == 0 && mode != vertical) ||
                (y_ == 0 && block < 2 && mode != horizontal)) {
                mode = dc;
            }
            if (!bits_.flag(mode == guess)) {
                bits_.put(mode > guess ? mode - 1 : mode, 2);
            }
            mode_at(block, 0, 0) = mode;
        }
        bits_.golomb(random_.between(0, 3) & ((x_ > 0 ? 1 : 0) | (y_ > 0 ? 2 : 0)));
        if (pattern < 0) {
            pattern = random_.between(0, 63);
            bits_.golomb(pattern);
        }
        write_residual(avs::intra_patterns[pattern], avs::intra_tables);
    }

    void write_residual(int coded, avs::FirstTable luma) {
        if (coded != 0 && !slice_.has_fixed_qp) {
            const int next = std::clamp(draw_qp(recipe_, random_), qp_ - 32, qp_ + 31);
            bits_.signed_golomb(next - std::exchange(qp_, next));
        }
        for (int block = 0; block < 6; ++block) {
            if ((coded >> block & 1) != 0) {
                write_block(block < 4 ? luma : avs::chroma_tables);
            }
        }
    }

    /// The coefficients' sum keeps the transform within 16 bits.
    void write_block(const avs::FirstTable first) {
        const double step = 2 * std::exp2(qp_ / 8.0);
        int levels_left =
            std::max(random_.between(0, static_cast<int>((recipe_.is_loud ? 2500 : 150) / step)), 1);
        const int longest_run = random_.pick({1, 4, 30});
        const int largest = random_.pick({1, 3, 12, 30, 2000});
        int table = first;
        for (int places_left = 64; places_left > 0 && levels_left > 0;) {
            const int run = random_.between(0, std::min(places_left - 1, longest_run));
            const int level = random_.between(1, std::min(levels_left, largest));
            write_coefficient(avs::run_level_tables[table], run, level, first == avs::intra_tables ? 1 : 0);
            while (level > avs::run_level_tables[table].largest) {
                ++table;
            }
            places_left -= run + 1;
            levels_left -= level;
        }
        bits_.golomb(avs::run_level_tables[table].end_of_block, avs::run_level_tables[table].order);
    }

    void write_coefficient(const avs::RunLevelTable &table, int run, int level, int escape_order) {
        const int is_negative = random_.between(0, 1);
        int uncoded = 1;
        for (int i = 0; i < std::ssize(table.runs); ++i) {
            if (std::cmp_equal(table.runs[i], run) && std::cmp_equal(table.levels[i], level)) {
                bits_.golomb((2 * i) + is_negative + (2 * i >= table.end_of_block ? 1 : 0), table.order);
                return;
            }
            uncoded += std::cmp_equal(table.runs[i], run) ? 1 : 0;
        }
        bits_.golomb(avs::RunLevelTable::first_escape + (2 * run) + 1 - is_negative, table.order);
        bits_.golomb(level - uncoded, escape_order);
    }

    BitWriter &bits_;
    const Recipe &recipe_;
    const SliceSyntax &slice_;
    Random &random_;
    int qp_, x_ = 0, y_ = 0;
    std::vector<std::vector<int>>
        modes_; ///< Of each block, with a row above the slice and a column beside it.
};

} // namespace

int draw_qp(const Recipe &recipe, Random &random) {
    return random.between(random.chance(0.3) ? 0 : 25, recipe.is_loud ? 63 : 44);
}

void write_macroblocks(BitWriter &bits, const Recipe &recipe, const SliceSyntax &slice, Random &random) {
    SliceWriter(bits, recipe, slice, random).write();
}

} // namespace tilewright::test
