#include "schedules/x86/tile.h"

#include "schedules/patterns.h"
#include "schedules/x86/rows.h"

namespace tilewright::x86 {
namespace {

using namespace ir;

constexpr int beyond_any_row = 1 << 30;

/// What a stage's ring holds between steps.
class Ring {
public:
    /// Adds the bindings that tell which rows are new in a step that needs `needed`.
    Ring(const Stage &stage, const Interval &needed, Bindings &per_step)
        : state_(stage.name + ".ring"), needed_(needed), running_(as_running_sum(stage)) {
        goes_on_ = name_it(per_step, state_ + ".goes_on", needed.min >= get(held_first));
        const Expr next = get(held_last) + 1;
        first_ = name_it(per_step, state_ + ".first", select(goes_on_, max(needed.min, next), needed.min));
        read_from_ = !running_ ? first_
                               : name_it(per_step, state_ + ".read_from",
                                         first_ - select(first_ == next && next > get(held_first), 1, 0));
    }

    /// The rows whose sources this step reads. A running sum also reads those of the row above, if it has
    /// that. With no new rows this is inverted, and then still tells the sources what to keep and how far to
    /// go.
    [[nodiscard]] Interval rows_read() const { return {read_from_, needed_.max}; }

    [[nodiscard]] Stmt with_state(const Stmt &body) const {
        return on_stack(state_, Int(32), state_size, block({store(state_, tallest, 1), body}));
    }
    [[nodiscard]] Stmt clear() const {
        return block({store(state_, held_first, beyond_any_row), store(state_, held_last, -beyond_any_row)});
    }
    [[nodiscard]] Stmt measure() const {
        return store(state_, tallest, max(get(tallest), needed_.max - min(needed_.min, read_from_) + 1));
    }
    /// A power of two.
    [[nodiscard]] Expr height() const { return 1 << (32 - count_leading_zeros(get(tallest) - 1)); }
    [[nodiscard]] Stmt advance() const {
        return block(
            {store(state_, held_last, select(goes_on_, max(get(held_last), needed_.max), needed_.max)),
             store(state_, held_first, needed_.min)});
    }

    [[nodiscard]] Stmt compute(const Memory &memory, const Stage &stage, const Region &region,
                               const StageKnobs &knobs) const {
        if (!running_) {
            return compute_stage(memory, stage, region, {first_, needed_.max}, knobs);
        }
        const std::string row = stage.name + ".running_row";
        Bounds box = region.stored;
        box[1] = Interval::single_point(int_variable(row));
        return block({compute_stage(memory, stage, region, {first_, min(read_from_, needed_.max)}, knobs),
                      loop(row, {read_from_ + 1, needed_.max},
                           compute_rows(memory, stage, {*running_}, box,
                                        {.lanes = std::min(2 * knobs.lanes, 64), .rows = 1}))});
    }

private:
    enum State : std::uint8_t { tallest, held_first, held_last, state_size };

    [[nodiscard]] Expr get(State field) const { return load(Int(32), state_, static_cast<int>(field)); }

    std::string state_;
    Interval needed_;
    std::optional<Definition> running_;
    Expr goes_on_, first_, read_from_;
};

class Tile {
public:
    Tile(const Plan &plan, const Group &group, const Regions &whole, const Knobs &knobs, Memory &memory)
        : plan_(plan), group_(group), whole_(whole), knobs_(knobs), memory_(memory),
          stages_(plan.stages_of(group)), name_(group.heads[0]) {}

    Stmt build(const Interval &columns, const Interval &rows) {
        tile_ = infer(columns, rows, [&](const Stage &stage, const Bounds &box) {
            return name_box(per_tile_, stage.name + ".tile", box);
        });
        // A narrow tile has room in the nearest cache for taller steps, which spread what each step costs.
        const auto [full_width, least_rows] = knobs_.groups.at(name_);
        const Expr height = name_it(per_tile_, name_ + ".step_rows",
                                    least_rows * clamp(full_width / 8 / max(extent(columns), 1), 1, 4));
        // The steps start above the tile, so that the rings fill a step at a time and need no room for more.
        steps_ = Interval((rows.min - rows_needed_for(columns, rows.min) + 1) / height, rows.max / height);
        const Expr top = int_variable(name_ + ".step") * height;
        step_ = infer(columns, {max(top, rows.min), min(top + height - 1, rows.max)},
                      [&](const Stage &stage, const Bounds &box) { return slide(stage, box[1]); });
        return with_lets(per_tile_, with_rings());
    }

private:
    Regions infer(const Interval &columns, const Interval &rows,
                  const std::function<Bounds(const Stage &, const Bounds &)> &settle) const {
        Boxes needs;
        for (const std::string &head : group_.heads) {
            Bounds &box = needs[head] = whole_.at(head).stored;
            box[0] = columns;
            box[1] = rows;
        }
        return infer_regions(plan_.graph, stages_, needs, [&](const Stage &stage, Bounds box) {
            const int period = group_.is_head(stage.name) ? 1 : row_period(stage);
            box[1] = Interval(box[1].min / period * period, (box[1].max / period + 1) * period - 1);
            // Outputs may differ in their rectangles, and a tile may miss one of them altogether.
            for (int d = 0; d < 2 && (period > 1 || group_.heads.size() > 1); ++d) {
                box[d] = Interval::make_intersection(box[d], whole_.at(stage.name).stored[d]);
            }
            return settle(stage, box);
        });
    }

    /// The most rows of any stage that one row of the heads needs.
    Expr rows_needed_for(const Interval &columns, const Expr &row) {
        Expr most = 1;
        infer(columns, Interval::single_point(row), [&](const Stage &stage, const Bounds &box) {
            const Interval rows = name_box(per_tile_, stage.name + ".lead", Bounds({box[1]}))[0];
            most = max(most, extent(rows));
            return with_rows(stage, rows);
        });
        return most;
    }

    [[nodiscard]] Bounds with_rows(const Stage &stage, const Interval &rows) const {
        Bounds box = tile_.at(stage.name).definitions.back();
        box[1] = rows;
        return box;
    }

    Bounds slide(const Stage &stage, const Interval &wanted) {
        const Interval within = Interval::make_intersection(wanted, tile_.at(stage.name).stored[1]);
        const Interval needed = name_box(per_step_, stage.name + ".rows", Bounds({within}))[0];
        if (group_.is_head(stage.name)) {
            return with_rows(stage, needed);
        }
        return with_rows(stage,
                         rings_.try_emplace(stage.name, stage, needed, per_step_).first->second.rows_read());
    }

    [[nodiscard]] Stmt over_steps(const std::vector<Stmt> &body) const {
        std::vector<Stmt> start;
        std::vector<Stmt> end;
        for (const auto &[name, ring] : rings_) {
            start.push_back(ring.clear());
            end.push_back(ring.advance());
        }
        return block({block(start),
                      loop(name_ + ".step", steps_, with_lets(per_step_, block({block(body), block(end)})))});
    }

    Stmt with_rings() {
        std::vector<std::function<Stmt(const Stmt &)>> allocations;
        std::vector<Stmt> measure;
        std::vector<Stmt> release;
        for (const auto &[name, ring] : rings_) {
            allocations.push_back(memory_.allocate(name, tile_.at(name).stored, ring.height()));
            measure.push_back(ring.measure());
            release.push_back(memory_.release(name));
        }
        std::vector<Stmt> compute;
        compute.reserve(stages_.size());
        for (const Stage *stage : stages_) {
            const Region &region = tile_.at(stage->name);
            const StageKnobs &knobs = knobs_.stages.at(stage->name);
            compute.push_back(ProducerConsumer::make_produce(
                stage->name,
                group_.is_head(stage->name)
                    ? compute_stage(memory_, *stage, region, step_.at(stage->name).stored[1], knobs)
                    : rings_.at(stage->name).compute(memory_, *stage, region, knobs)));
        }

        Stmt code = block({over_steps(compute), block(release)});
        for (const auto &allocation : allocations) {
            code = allocation(code);
        }
        if (!rings_.empty()) {
            code = block({ProducerConsumer::make_produce("sizes of the windows", over_steps(measure)), code});
        }
        for (const auto &[name, ring] : rings_) {
            code = ring.with_state(code);
        }
        return code;
    }

    const Plan &plan_;
    const Group &group_;
    const Regions &whole_;
    const Knobs &knobs_;
    Memory &memory_;
    std::vector<const Stage *> stages_;
    std::string name_;
    Bindings per_tile_, per_step_;
    Regions tile_, step_;
    Interval steps_;
    std::map<std::string, Ring> rings_;
};

} // namespace

Stmt compute_tile(const Plan &plan, const Group &group, const Regions &whole, const Knobs &knobs,
                  Memory &memory, const Bounds &rectangle) {
    return Tile(plan, group, whole, knobs, memory).build(rectangle[0], rectangle[1]);
}

} // namespace tilewright::x86
