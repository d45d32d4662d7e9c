#include "schedules/gpu/items.h"

#include "schedules/branches.h"
#include "schedules/gpu/points.h"
#include "schedules/work_list.h"

#include <bit>
#include <numeric>

namespace tilewright::gpu {
namespace {

using namespace ir;

constexpr int block_threads = 256;
constexpr int fewest_item_threads = 16, warp_threads = 32;
/// Of one column, for one thread.
constexpr int most_rows = 4;
/// Stage by stage, the list goes in slices whose stages take about this much memory.
constexpr int slice_bytes = 32 << 20;

Exprs extents_of(const Bounds &box) {
    Exprs extents;
    std::ranges::transform(box.bounds, std::back_inserter(extents),
                           [](const Interval &range) { return simplify(extent(range)); });
    return extents;
}

class Items {
public:
    explicit Items(const Scheduling &scheduling)
        : s_(scheduling), graph_(scheduling.plan.graph), branches_(graph_),
          stages_(scheduling.plan.stages_of(scheduling.plan.groups[0])),
          list_(given_box(items_of(graph_))[1]) {
        std::ranges::copy_if(stages_, std::back_inserter(locals_),
                             [](const Stage *stage) { return stage->kind != Stage::Kind::output; });
    }

    Stmt build() {
        Bindings unused;
        const Expr bytes = lay_out_shared(1, unused);
        const std::int64_t fixed = as_const_int(bytes).value_or(max_shared_bytes + 1);
        return fixed <= max_shared_bytes ? fused(fixed) : stage_by_stage();
    }

private:
    [[nodiscard]] const Bounds &box_of(const Stage &stage) const { return s_.regions.at(stage.name).stored; }

    /// The items' windows of a stage lie one below the other.
    [[nodiscard]] Bounds box_for(const Stage &stage, const Expr &items) const {
        Bounds box = box_of(stage);
        box[1].max = simplify(box[1].min + (extent(box[1]) * items) - 1);
        return box;
    }

    Expr lay_out_shared(int items, Bindings &host) {
        Expr used = make_zero(Int(64));
        for (const Stage *stage : locals_) {
            Exprs extents = extents_of(box_for(*stage, items));
            extents[0] += Memory::slack(*stage, box_of(*stage)[0].min, 1);
            s_.memory.share(stage->name, extents, used, host);
        }
        return used;
    }

    Stmt fused(std::int64_t item_bytes) {
        const int window =
            std::accumulate(graph_.work_window.begin(), graph_.work_window.end(), 1,
                            [](int a, int b) { return std::min(a * b, most_rows * block_threads); });
        const auto points = static_cast<int>(std::bit_ceil(static_cast<unsigned>(window)));
        // Each thread pays for reading and checking its item, but items that share a warp take turns at
        // branches.
        const int wanted = block_threads / std::max(points / most_rows,
                                                    std::clamp(points, fewest_item_threads, warp_threads));
        const auto items = static_cast<int>(std::bit_floor(static_cast<unsigned>(
            std::min<std::int64_t>(wanted, max_shared_bytes / std::max<std::int64_t>(item_bytes, 1)))));
        Bindings host;
        const Expr used = lay_out_shared(items, host);
        Bindings kernel;
        for (const Stage *stage : locals_) {
            s_.memory.place(stage->name, box_of(*stage), kernel);
        }
        const Expr slot = int_variable(thread_number) / (block_threads / items);
        const Stmt body = compute(stages_, list_.min + (block_index(0) * items) + slot, slot,
                                  block_threads / items, kernel);
        return with_lets(
            host,
            s_.kernels.launch(
                body, {{(extent(list_) + items - 1) / items, 1, s_.memory.batch()}, block_threads, used}));
    }

    Stmt stage_by_stage() {
        Bindings host;
        Expr bytes(0.0);
        for (const Stage *stage : locals_) {
            const Exprs extents = extents_of(box_of(*stage));
            bytes += std::accumulate(extents.begin(), extents.end(), Expr(1.0 * stage->point_bytes()),
                                     std::multiplies());
        }
        const Expr slice =
            name_it(host, "items.slice", clamp(cast<int>(slice_bytes / bytes), 1, extent(list_)));
        std::vector<Stmt> allocations;
        std::vector<Stmt> releases;
        for (const Stage *stage : locals_) {
            allocations.push_back(s_.memory.allocate(stage->name, box_for(*stage, slice), host));
            releases.push_back(s_.memory.release(stage->name));
        }
        Bindings each;
        const Expr first = name_it(each, "items.first", list_.min + (int_variable("items.part") * slice));
        std::vector<Stmt> launches;
        for (const Stage *stage : stages_) {
            launches.push_back(s_.kernels.launch(
                compute({stage}, first + block_index(0), block_index(0), block_threads, {}),
                {{min(slice, list_.max - first + 1), 1, s_.memory.batch()}, block_threads, 0}));
        }
        return with_lets(host, block({block(allocations),
                                      loop("items.part", {0, (extent(list_) - 1) / slice},
                                           with_lets(each, block(launches))),
                                      block(releases)}));
    }

    /// A kernel's body, in which `threads` compute the item `number`, in place `slot` of the stages' memory.
    Stmt compute(const std::vector<const Stage *> &stages, const Expr &number, const Expr &slot, int threads,
                 Bindings kernel) {
        kernel.emplace_back(batch_image, block_index(2));
        const Expr item = name_it(kernel, "items.number", number);
        // A list on the device has not been checked.
        Expr is_right = item <= list_.max;
        const Storage &list = s_.memory[items_of(graph_).name];
        for (const Stage &image : graph_.stages) {
            if (image.image < 0 || !s_.regions.contains(image.name)) {
                continue;
            }
            Exprs origin = origin_of(graph_, image, min(item, list_.max));
            for (int d = 0; d < std::ssize(origin); ++d) {
                const Expr index = list.index(as_read(origin[d])->args, 0);
                origin[d] = name_it(kernel, unique_name(image.name + ".origin"),
                                    load(Int(32), list.buffer(0), index));
                is_right = is_right && origin[d] >= given_box(image)[d].min - box_of(image)[d].min &&
                           origin[d] <= given_box(image)[d].max - box_of(image)[d].max;
            }
            s_.memory.move(image.name, origin, kernel);
        }
        for (const Stage *stage : locals_) {
            s_.memory.move(stage->name, {0, slot * extent(box_of(*stage)[1])}, kernel);
        }
        is_right = name_it(kernel, "items.is_right", is_right);

        Accesses accesses(s_.memory);
        const Branches::Evaluate evaluate = [&](const Expr &condition, const auto &use) {
            return accesses.evaluate({condition}, [&](const Exprs &lowered) { return use(lowered[0]); });
        };
        std::vector<Stmt> code;
        for (const Stage *stage : stages) {
            // Scans wait for their own threads between definitions, so they take no branches.
            for (std::size_t i = 0; i < (stage->is_pure() ? 1 : stage->definitions.size()); ++i) {
                code.push_back(code.empty() ? block({}) : barrier());
                code.push_back(IfThenElse::make(
                    is_right, stage->is_pure() ? branches_.run(*stage, evaluate,
                                                               [&](const Definitions &definitions) {
                                                                   return compute_pure(accesses, *stage,
                                                                                       definitions, threads);
                                                               })
                                               : compute_update(accesses, *stage, i, threads)));
            }
        }
        return with_lets(kernel, block(code));
    }

    /// Shares the points of `ranges` among the threads.
    static Stmt over_points(const std::vector<std::pair<std::string, Interval>> &ranges, int threads,
                            const Stmt &body) {
        const std::string turn = unique_name("item.turn");
        const Expr number = (int_variable(turn) * threads) + (int_variable(thread_number) % threads);
        Bindings point;
        Digits digits(number, point);
        Expr count = 1;
        for (const auto &[name, range] : ranges) {
            const Expr size = simplify(extent(range));
            const Expr coordinate = range.min + digits.next(size);
            point.emplace_back(name, coordinate);
            count *= size;
        }
        return simplify(
            loop(turn, {0, (count - 1) / threads}, IfThenElse::make(number < count, with_lets(point, body))));
    }

    /// A thread takes a few rows of one column, which share their loads, if that leaves work for all.
    Stmt compute_pure(Accesses &accesses, const Stage &stage, const Definitions &definitions,
                      int threads) const {
        Bounds box = box_of(stage);
        const Exprs extents = extents_of(box);
        const Expr points = std::accumulate(extents.begin(), extents.end(), Expr(1), std::multiplies());
        StageKnobs tile{
            .columns = 1, .rows = std::min(s_.knobs.stages.at(stage.name).rows, most_rows), .unroll = 1};
        while (tile.rows > 1 && !can_prove(extents[1] % tile.rows == 0 && points >= tile.rows * threads)) {
            tile.rows /= 2;
        }
        const Expr top = std::exchange(box[1], Interval(0, (extents[1] / tile.rows) - 1)).min;
        std::vector<std::pair<std::string, Interval>> ranges;
        std::vector<Point> column(tile.rows);
        for (int d = 0; d < stage.dimensions; ++d) {
            const Expr at = int_variable(ranges.emplace_back(unique_name("item.point"), box[d]).first);
            for (int row = 0; row < tile.rows; ++row) {
                column[row][axis_name(d)] = d == 1 ? (at * tile.rows) + top + row : at;
            }
        }
        return over_points(ranges, threads,
                           compute_points(accesses, stage, {{}, definitions, {}}, column, tile));
    }

    Stmt compute_update(Accesses &accesses, const Stage &stage, std::size_t number, int threads) const {
        const Definition &definition = stage.definitions[number];
        std::vector<std::pair<std::string, Interval>> ranges;
        for (int d = 0; d < stage.dimensions; ++d) {
            if (definition.is_pure_in(d)) {
                ranges.emplace_back(axis_name(d), s_.regions.at(stage.name).definitions[number][d]);
            }
        }
        const Stmt step = accesses.evaluate({definition.predicate}, [&](const Exprs &test) {
            return IfThenElse::make(test[0],
                                    accesses.write(stage, {definition.at}, definition.values, {1, 1, 1}));
        });
        return over_points(ranges, threads, reduction_loops(definition, step));
    }

    const Scheduling &s_;
    const Graph &graph_;
    Branches branches_;
    std::vector<const Stage *> stages_, locals_;
    Interval list_;
};

} // namespace

Stmt compute_items(const Scheduling &scheduling) {
    return Items(scheduling).build();
}

} // namespace tilewright::gpu
