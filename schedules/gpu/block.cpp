#include "schedules/gpu/block.h"

#include "schedules/gpu/stage.h"

#include <fmt/format.h>
#include <numeric>

namespace tilewright::gpu {
namespace {

using namespace ir;

/// The index of a block's tile of the heads, counted from the point (0, 0).
Expr tile_of_block(std::size_t d) {
    return int_variable(fmt::format("block.tile.{}", d));
}

class Block {
public:
    Block(const Scheduling &scheduling, const Group &group, const GroupKnobs &knobs)
        : s_(scheduling), group_(group), threads_(knobs.threads), stages_(scheduling.plan.stages_of(group)) {
        divide_heads(knobs);
        infer_regions(s_.plan.graph, stages_, heads_, std::bind_front(&Block::settle, this));
        used_ = make_zero(Int(64));
        for (const Stage *stage : stages_) {
            if (!group.is_head(stage->name) && is_bounded_) {
                Exprs extents = shares_.at(stage->name).extents;
                extents[0] += slack_.at(stage->name);
                s_.memory.share(stage->name, extents, used_, sizes_);
            }
        }
    }

    /// Whether the fused stages fit into shared memory. It is known now, or else within `with_sizes`.
    [[nodiscard]] Expr fits() const {
        return is_bounded_ ? simplify(used_ <= max_shared_bytes) : const_false();
    }

    [[nodiscard]] Stmt with_sizes(Stmt body) const {
        body = with_lets(sizes_, body);
        for (const Search &search : searches_) {
            const Stmt step = store(search.name, 0, max(load(Int(32), search.name, 0), search.extent));
            body = on_stack(
                search.name, Int(32), 1,
                block({store(search.name, 0, 1),
                       loop(tile_of_block(search.along).as<Variable>()->name, tiles_[search.along], step),
                       body}));
        }
        return with_lets(grid_, body);
    }

    Stmt launch() {
        Bindings kernel;
        Exprs blocks{extent(tiles_[0]), extent(tiles_[1]), s_.memory.batch()};
        Digits layer(block_index(2), kernel);
        for (std::size_t d = 0; d < tiles_.size(); ++d) {
            const Expr index = d < 2 ? block_index(static_cast<int>(d)) : layer.next(extent(tiles_[d]));
            kernel.emplace_back(tile_of_block(d).as<Variable>()->name, tiles_[d].min + index);
            blocks[2] *= d < 2 ? 1 : max(extent(tiles_[d]), 0);
        }
        kernel.emplace_back(batch_image, layer.rest());

        Bindings host;
        std::vector<Stmt> code;
        for (const Stage *stage : stages_) {
            Share share = shares_.at(stage->name);
            share.box = name_box(kernel, stage->name + ".block", share.box);
            if (!group_.is_head(stage->name)) {
                s_.memory.place(stage->name, share.box, kernel);
            }
            if (std::ranges::any_of(stage->read_stages(),
                                    [&](const std::string &source) { return unseen_.contains(source); })) {
                code.push_back(barrier());
                unseen_.clear();
            }
            unseen_.insert(stage->name);
            code.push_back(compute_share(s_.memory, *stage, s_.regions.at(stage->name).stored, share,
                                         s_.knobs.stages.at(stage->name), threads_, host));
        }
        return with_lets(host, s_.kernels.launch(with_lets(kernel, block(code)), {blocks, threads_, used_}));
    }

private:
    /// The host finds the greatest `extent` of any block, by trying each tile in one dimension.
    struct Search {
        std::string name;
        std::size_t along;
        Expr extent;
    };

    [[nodiscard]] std::array<int, 2> sides_of(const std::string &stage) const {
        return {s_.knobs.stages.at(stage).columns, s_.knobs.stages.at(stage).rows};
    }

    void divide_heads(const GroupKnobs &knobs) {
        std::array sides{knobs.columns, knobs.rows};
        std::array units{1, 1};
        for (const std::string &head : group_.heads) {
            std::ranges::transform(units, sides_of(head), units.begin(), std::lcm<int, int>);
        }
        for (const std::string &head : group_.heads) {
            Bounds &box = heads_[head] = s_.regions.at(head).stored;
            const std::size_t divided = keeps_planes_together(s_.plan.graph[head], box) ? 2 : box.size();
            tiles_.bounds.resize(std::max(tiles_.size(), divided), Interval::nothing());
            for (std::size_t d = 0; d < divided; ++d) {
                const int side = d < 2 ? (sides[d] + units[d] - 1) / units[d] * units[d] : 1;
                tiles_[d].include(Interval(box[d].min / side, box[d].max / side));
                box[d] = Interval(tile_of_block(d) * side, (tile_of_block(d) * side) + (side - 1));
            }
        }
        tiles_ = name_box(grid_, unique_name(group_.heads[0] + ".grid"), tiles_);
    }

    /// The greatest that `size` is in any block.
    Expr most(const Expr &size) {
        const Expr simple = simplify(common_subexpression_elimination(size));
        std::vector<std::size_t> along;
        for (std::size_t d = 0; d < tiles_.size(); ++d) {
            if (uses(simple, tile_of_block(d).as<Variable>()->name)) {
                along.push_back(d);
            }
        }
        if (along.empty()) {
            return name_it(sizes_, unique_name("block.extent"), simple);
        }
        is_bounded_ &= along.size() == 1;
        const Search &search = searches_.emplace_back(Search{unique_name("block.most"), along[0], simple});
        return name_it(sizes_, unique_name("block.extent"), load(Int(32), search.name, 0));
    }

    /// Rounds the box out to whole register tiles.
    Bounds settle(const Stage &stage, Bounds box) {
        const Bounds &region = s_.regions.at(stage.name).stored;
        const auto sides = sides_of(stage.name);
        Share &share = shares_[stage.name];
        for (std::size_t d = 0; d < box.size(); ++d) {
            const int side = d < 2 ? sides[d] : 1;
            const Expr first = simplify(box[d].min / side);
            const Expr last = simplify(box[d].max / side);
            box[d] = d == 2 && keeps_planes_together(stage, region)
                         ? region[d]
                         : Interval(simplify(first * side), simplify((last * side) + (side - 1)));
            share.extents.push_back(most(extent(box[d])));
        }
        slack_[stage.name] = Memory::slack(stage, box[0].min, sides[0]);
        return share.box = box;
    }

    const Scheduling &s_;
    const Group &group_;
    int threads_;
    std::vector<const Stage *> stages_;
    Bounds tiles_; ///< The range of tile_of_block.
    Boxes heads_;
    std::map<std::string, Share> shares_;
    std::map<std::string, int> slack_;
    std::set<std::string> unseen_; ///< The stages written since the last barrier.
    Bindings grid_, sizes_;
    std::vector<Search> searches_;
    bool is_bounded_ = true;
    Expr used_;
};

/// With `rare`, the code is kept short rather than quick.
Stmt stage_by_stage(const Scheduling &scheduling, const Group &group, bool rare) {
    Knobs knobs = scheduling.knobs;
    const Scheduling s{scheduling.plan, scheduling.regions, knobs, scheduling.memory, scheduling.kernels};
    Bindings host;
    std::vector<Stmt> code;
    std::vector<Stmt> releases;
    for (const Stage *stage : s.plan.stages_of(group)) {
        if (!group.is_head(stage->name)) {
            code.insert(code.begin(), s.memory.allocate(stage->name, s.regions.at(stage->name).stored, host));
            releases.push_back(s.memory.release(stage->name));
        }
        StageKnobs &tile = knobs.stages.at(stage->name);
        tile = rare ? StageKnobs{.columns = 1, .rows = std::min(tile.rows, 4), .unroll = 1} : tile;
        const Group alone{.heads = {stage->name}, .stages = {stage->name}, .last_reader_of = {}};
        Block kernel(s, alone, block_for(tile));
        code.push_back(kernel.with_sizes(kernel.launch()));
    }
    return with_lets(host, block({block(code), block(releases)}));
}

} // namespace

Stmt compute_group(const Scheduling &scheduling, const Group &group) {
    Block fused(scheduling, group, scheduling.knobs.groups.at(group.heads[0]));
    const Expr fits = fused.fits();
    if (is_const_zero(fits)) {
        return stage_by_stage(scheduling, group, false);
    }
    const Stmt launch = fused.launch();
    return fused.with_sizes(is_const_one(fits)
                                ? launch
                                : IfThenElse::make(fits, launch, stage_by_stage(scheduling, group, true)));
}

} // namespace tilewright::gpu
