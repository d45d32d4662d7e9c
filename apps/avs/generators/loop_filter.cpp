// The loop filter of one row of cells; see Turn.
#include "apps/avs/generators/parameters.h"
#include "generators/image.h"

namespace tilewright::avs {
namespace {

using namespace Halide;
using namespace Halide::ConciseCasts;

/// Three samples on one side of an edge, from the edge outwards.
using Side = std::array<Expr, 3>;
/// New values for the first two of them.
using Pair = std::array<Expr, 2>;

/// One of them is 0.
struct Step {
    Expr up, down;

    [[nodiscard]] Expr added_to(const Expr &sample) const {
        return saturating_sub(saturating_add(sample, up), down);
    }
    [[nodiscard]] Expr taken_from(const Expr &sample) const { return Step{down, up}.added_to(sample); }
};

struct Line {
    Side p, q;
    Expr alpha, beta, clip, is_luma;

    [[nodiscard]] Expr is_edge() const {
        return absd(p[0], q[0]) < alpha && max(absd(p[1], p[0]), absd(q[1], q[0])) < beta;
    }
    [[nodiscard]] Expr is_flat(const Side &side) const { return absd(side[2], side[0]) < beta; }

    /// How far a and b move towards each other, given the samples beyond them: (3 (b - a) + before - after +
    /// 4) / 8. Wherever it counts, the limits keep each difference below 128, so it all fits bytes.
    [[nodiscard]] Step correction(const Expr &before, const Expr &a, const Expr &b, const Expr &after) const {
        const Expr outer = rounding_halving_add(before - a + 128, b - after + 127);
        const Expr above_64 = rounding_halving_add(b - a + 129, outer) >> 1;
        return {min(saturating_sub(above_64, u8(64)), clip), min(saturating_sub(u8(64), above_64), clip)};
    }

    [[nodiscard]] std::array<Pair, 2> normal() const {
        const Step step = correction(p[1], p[0], q[0], q[1]);
        const Expr p0 = step.added_to(p[0]);
        const Expr q0 = step.taken_from(q[0]);
        const Expr p1 = correction(p[2], p[1], p0, q0).added_to(p[1]);
        const Expr q1 = correction(p0, q0, q[1], q[2]).taken_from(q[1]);
        return {
            {{p0, select(is_luma && is_flat(p), p1, p[1])}, {q0, select(is_luma && is_flat(q), q1, q[1])}}};
    }

    [[nodiscard]] Pair strong(const Side &side) const {
        const Expr is_smooth = is_flat(side) && absd(p[0], q[0]) < (alpha >> 2) + 2;
        // (a + b + c + d + 2) / 4, without leaving bytes.
        const auto with_edge = [&](const Expr &a, const Expr &b) {
            const Expr carry = (p[0] ^ q[0]) & (a ^ b) & 1;
            return rounding_halving_add(halving_add(p[0], q[0]), halving_add(a, b) + carry);
        };
        const Expr outer = with_edge(side[1], side[1]);
        return {select(is_smooth, with_edge(side[1], side[0]), outer),
                select(is_luma && is_smooth, outer, side[1])};
    }
};

class LoopFilter : public Generator<LoopFilter> {
public:
    Input<Buffer<std::uint8_t, 2>> unfiltered{"unfiltered"}, edges{"edges"};
    Output<Buffer<std::uint8_t, 2>> filtered{"filtered"};

    void generate() {
        using vars::x;
        using vars::y;
        // With the cell as the first dimension, each step is the same for neighbouring points.
        Func cells("cells");
        cells(cell_, column_, row_) = unfiltered((8 * cell_) + column_, row_);
        for (int turn = 0; turn < turn_count; ++turn) {
            cells = after(static_cast<Turn>(turn), cells);
        }
        filtered(x, y) = select(field(offsetof(Edges, turns)) == 0, unfiltered(x, y), cells(x / 8, x % 8, y));
    }

private:
    Expr field(std::size_t offset, const Expr &index = 0) {
        return edges(index + static_cast<int>(offset), 0);
    }

    Func after(Turn turn, const Func &before) {
        const bool is_vertical = turn == upper || turn == lower;
        const int first_line = turn == lower || turn == right ? 4 : 0;
        const Var line("line");
        const auto at = [&](int across) -> Expr {
            return is_vertical ? before(cell_, across, line + first_line)
                               : before(cell_, line + first_line, across);
        };
        const auto limit = [&](std::size_t offset) {
            return field(offsetof(Edges, limits) + (turn * sizeof(Edges::limits[0])) + offset,
                         cell_ * int{sizeof(Edges::Limit)});
        };
        const Line given{{at(3), at(2), at(1)},
                         {at(4), at(5), at(6)},
                         limit(offsetof(Edges::Limit, alpha)),
                         limit(offsetof(Edges::Limit, beta)),
                         limit(offsetof(Edges::Limit, clip)),
                         field(offsetof(Edges, is_chroma)) == 0};
        const auto has = [&](std::size_t offset) { return (field(offset) & (1 << turn)) != 0; };

        const std::array<Pair, 2> normal = given.normal();
        const auto value = [&](int which, int depth) {
            const Side &side = which == 0 ? given.p : given.q;
            const Expr either =
                select(given.clip == Edges::strong, given.strong(side)[depth], normal[which][depth]);
            return select(has(offsetof(Edges, turns)), select(given.is_edge(), either, side[depth]),
                          side[depth]);
        };
        Func arm("arm");
        arm(cell_, line) = Tuple(value(0, 1), value(0, 0), value(1, 0), value(1, 1));

        const Expr along = (is_vertical ? row_ : column_) - first_line;
        const Expr across = is_vertical ? column_ : row_;
        const FuncRef changed = arm(cell_, clamp(along, 0, 3));
        Func cells("cells");
        cells(cell_, column_, row_) =
            select(along < 0 || along > 3 || across < 2 || across > 5, before(cell_, column_, row_), //
                   across == 2, changed[0], across == 3, changed[1], across == 4, changed[2], changed[3]);
        return cells;
    }

    Var cell_{"cell"}, column_{"column"}, row_{"row"};
};

} // namespace
} // namespace tilewright::avs

HALIDE_REGISTER_GENERATOR(tilewright::avs::LoopFilter,
                          loop_filter) // NOLINT(bugprone-throwing-static-initialization)
