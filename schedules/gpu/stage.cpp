#include "schedules/gpu/stage.h"

#include "schedules/gpu/kernels.h"
#include "schedules/gpu/points.h"

#include <fmt/format.h>

namespace tilewright::gpu {
namespace {

using namespace ir;

/// `body` for each number below `count`, dealt out to the threads.
Stmt deal(const Expr &count, int threads, const std::function<Stmt(const Expr &)> &body) {
    const std::string round = unique_name("share.round");
    const std::string number = unique_name("share.number");
    const Expr thread = int_variable(thread_number);
    const Stmt once = body(int_variable(number));
    if (can_prove(count <= threads)) {
        return LetStmt::make(number, thread, IfThenElse::make(thread < count, once));
    }
    return loop(round, {0, (count - thread - 1) / threads},
                LetStmt::make(number, (int_variable(round) * threads) + thread, once));
}

class Sharer {
public:
    Sharer(const Memory &memory, const Stage &stage, const Bounds &region, const Share &share,
           const StageKnobs &tile, int threads, Bindings &host)
        : memory_(memory), stage_(stage), region_(region), share_(share), tile_(tile), threads_(threads),
          host_(host), sides_{tile.columns, tile.rows}, channels_(memory[stage.name].channels) {}

    Stmt build() {
        const Interior interior = interior_of(stage_);
        Accesses accesses(memory_);
        const Stmt tile =
            compute_points(accesses, stage_, interior, tile_points(stage_, tile_, channels_), tile_);
        const std::array limits{accesses.tile_columns(), Interval::everything()};
        bool has_frame = limits[0].has_lower_bound();
        for (const int d : {0, 1}) {
            const Interval inside = Interval::make_intersection(region_[d], interior.box[d]);
            const Interval tiles = Interval::make_intersection(
                {(inside.min + sides_[d] - 1) / sides_[d], ((inside.max + 1) / sides_[d]) - 1}, limits[d]);
            // Kept near the region, so that a tile's coordinates cannot overflow.
            const auto bound = [&](const char *end, const Expr &index) {
                const Expr near =
                    clamp(index, (region_[d].min / sides_[d]) - 1, (region_[d].max / sides_[d]) + 1);
                return name_it(host_, unique_name(fmt::format("{}.{}_tile", stage_.name, end)),
                               simplify(near));
            };
            whole_tiles_.push_back({bound("first", tiles.min), bound("last", tiles.max)});
            has_frame |= sides_[d] > 1 || !interior.box[d].is_everything();
        }
        return ProducerConsumer::make_produce(stage_.name,
                                              block({tiles(tile), has_frame ? frame() : block({})}));
    }

private:
    /// The further dimensions that threads divide among them. Interleaved channels vary fastest.
    void take_planes(Digits &digits, Bindings &bindings, Expr &within, bool interleaved,
                     bool unrolled) const {
        const bool is_interleaved = stage_.shared_channels.defined() || channels_ > 0;
        for (int d = 2; d < stage_.dimensions && interleaved == is_interleaved && !unrolled; ++d) {
            const Expr at = plane(d);
            bindings.emplace_back(at.as<Variable>()->name,
                                  share_.box[d].min + digits.next(share_.extents[d]));
            within = within && at >= region_[d].min && at <= min(region_[d].max, share_.box[d].max);
        }
    }

    [[nodiscard]] Expr planes(bool unrolled) const {
        Expr count = 1;
        for (int d = 2; d < stage_.dimensions && !unrolled; ++d) {
            count *= share_.extents[d];
        }
        return count;
    }

    [[nodiscard]] Stmt tiles(const Stmt &tile) const {
        const Exprs counts{simplify(share_.extents[0] / sides_[0]), simplify(share_.extents[1] / sides_[1])};
        return deal(simplify(counts[0] * counts[1] * planes(channels_ > 0)), threads_,
                    [&](const Expr &number) {
                        Bindings bindings;
                        Digits digits(number, bindings);
                        Expr within = const_true();
                        take_planes(digits, bindings, within, true, channels_ > 0);
                        for (const int d : {0, 1}) {
                            const Expr index = tile_index(d);
                            bindings.emplace_back(index.as<Variable>()->name,
                                                  (share_.box[d].min / sides_[d]) + digits.next(counts[d]));
                            within = within && index >= whole_tiles_[d].min && index <= whole_tiles_[d].max &&
                                     index * sides_[d] <= share_.box[d].max;
                        }
                        take_planes(digits, bindings, within, false, channels_ > 0);
                        return with_lets(bindings, IfThenElse::make(within, tile));
                    });
    }

    /// The rows above and below the tiles come first, and then the columns beside them.
    [[nodiscard]] Stmt frame() const {
        Bindings outer;
        const auto name = [](Bindings &bindings, const Expr &value) {
            return name_it(bindings, unique_name("frame"), value);
        };
        Exprs first, all, before, tiled; // NOLINT(readability-isolate-declaration)
        for (const int d : {0, 1}) {
            first.push_back(name(outer, max(share_.box[d].min, region_[d].min)));
            all.push_back(name(outer, max(min(share_.box[d].max, region_[d].max) - first[d] + 1, 0)));
            before.push_back(name(outer, clamp((whole_tiles_[d].min * sides_[d]) - first[d], 0, all[d])));
            tiled.push_back(
                name(outer, clamp(((whole_tiles_[d].max + 1) * sides_[d]) - first[d], before[d], all[d]) -
                                before[d]));
        }
        const Expr in_rows = name(outer, (all[1] - tiled[1]) * all[0]);
        const Expr points = name(outer, in_rows + ((all[0] - tiled[0]) * tiled[1]));
        return with_lets(
            outer, deal(points * planes(false), threads_, [&](const Expr &number) {
                Bindings bindings;
                Digits digits(number, bindings);
                Expr within = const_true();
                take_planes(digits, bindings, within, true, false);
                const Expr point =
                    stage_.dimensions > 2 && channels_ == 0 && !stage_.shared_channels.defined()
                        ? digits.next(points)
                        : digits.rest();
                take_planes(digits, bindings, within, false, false);

                const Expr beside = name(bindings, point >= in_rows);
                Digits place(point - select(beside, in_rows, 0), bindings);
                const Expr column = place.next(all[0] - select(beside, tiled[0], 0));
                const Expr row = place.rest();
                Point at{
                    {axis_name(0),
                     name(bindings, first[0] + column + select(beside && column >= before[0], tiled[0], 0))},
                    {axis_name(1),
                     name(bindings,
                          first[1] + row + select(beside, before[1], row >= before[1], tiled[1], 0))}};
                for (int d = 2; d < stage_.dimensions; ++d) {
                    at[axis_name(d)] = channels_ == 1 ? Expr(0) : plane(d);
                }
                Accesses accesses(memory_);
                const Interior anywhere{.box = {}, .definitions = stage_.definitions, .running = {}};
                return with_lets(bindings, IfThenElse::make(within, compute_points(accesses, stage_, anywhere,
                                                                                   {at}, {1, 1, 1})));
            }));
    }

    const Memory &memory_;
    const Stage &stage_;
    const Bounds &region_;
    const Share &share_;
    const StageKnobs &tile_;
    int threads_;
    Bindings &host_;
    std::array<int, 2> sides_;
    int channels_;
    Bounds whole_tiles_; ///< The indices of the tiles that lie within the region and meet no border.
};

} // namespace

Stmt compute_share(const Memory &memory, const Stage &stage, const Bounds &region, const Share &share,
                   const StageKnobs &tile, int threads, Bindings &host) {
    return Sharer(memory, stage, region, share, tile, threads, host).build();
}

} // namespace tilewright::gpu
