#include "cell_spu_backend/emit/kernel.h"

#include "cell_spu_backend/emit/carry.h"
#include "cell_spu_backend/emit/prepare.h"
#include "cell_spu_backend/host/plan.h"
#include "schedules/patterns.h"

#include <bit>
#include <list>

namespace tilewright::spu {
namespace {

using namespace ir;

constexpr const char *vector_variable = "spu.vector";

/// A step takes more rows until it is about this many instructions, which hides its start and its end.
constexpr int step_instructions = 1400;
constexpr int most_rows = 8;
constexpr int most_running_registers = 40;
/// For estimates.
constexpr int reduction_guess = 8;

using Variables = std::map<std::string, Vector>;
using Values = std::vector<Vector>;

/// As many as a register holds of the narrowest samples.
int lanes_for(const KernelRequest &request) {
    const Definition &first = request.definitions[0];
    const bool scatters =
        !first.is_pure_in(0) || uses(bundle({first.at.begin() + 1, first.at.end()}), axis_name(0));
    if (request.is_scalar || scatters || packs_bits(request.stage)) {
        return 1;
    }
    int size = std::ranges::min(request.stage.types, {}, &Type::bytes).bytes();
    for (const Definition &definition : request.definitions) {
        for (const Call *call : definition.reads()) {
            size = uses(call->args[0], axis_name(0)) ? std::min(size, call->type.bytes()) : size;
        }
    }
    return quad_bytes / size;
}

class Builder {
public:
    Builder(const KernelRequest &request, const Graph &graph, Preparation &prepared, int lanes, int rows)
        : access(vectors, graph), request_(request), stage_(request.stage), prepared_(prepared),
          lanes_(lanes), rows_(rows) {}

    Flow flow;
    Vectors vectors{flow};
    Access access;
    int step_depth = 0; ///< Of the innermost loop over points.

    void build() {
        const bool walks_down = stage_.is_pure() && !request_.is_flat;
        std::vector<int> order;
        for (int d = interleaved_channels(stage_) > 1 ? 1 : stage_.dimensions - 1; d >= 0; --d) {
            if (request_.definitions[0].is_pure_in(d) && (d != 1 || !walks_down)) {
                order.push_back(d);
            }
        }
        for (const int d : order) {
            flow.begin(vectors.scalar(box(d, 1)));
            variables_[d == 0 && lanes_ > 1 ? vector_variable : axis_name(d)] = count_from(box(d, 0));
        }
        step_depth = static_cast<int>(order.size()) + (walks_down ? 1 : 0);
        if (!stage_.is_pure()) {
            update_in_memory(prepared_.channels[0][0].definition);
        } else if (walks_down) {
            const int loop = flow.begin(vectors.scalar(box(1, 1)));
            access.set_row_loop(loop, box(1, 0));
            compute_in_registers();
            carry_rows(flow, loop, rows_);
        } else {
            compute_in_registers();
        }
    }

private:
    /// One point with the selector that evaluates there.
    struct Site {
        Site(Builder &builder, int row, const Values *running, bool may_stray)
            : of(builder.vectors, builder.prepared_.knowledge,
                 [this, &builder, running](const Expr &e) { return builder.leaf(point, running, e); }),
              point{of,  axis_name(0), int_variable(vector_variable) * builder.lanes_, builder.lanes_,
                    row, may_stray} {}

        Selector of;
        Point point;
    };

    Vector box(int d, int word) { return access.parameter(TW_SPU_WORD_BOX + (d * TW_SPU_BOX_WORDS) + word); }

    Vector count_from(const Vector &first) {
        return vectors.from_scalar(flow.counter(vectors.scalar(first), flow.word(1)));
    }

    Vector leaf(const Point &point, const Values *running, const Expr &e) {
        if (const Call *call = as_read(e)) {
            const bool is_own = call->name == stage_.name;
            if (is_own && running != nullptr) {
                return (*running)[call->value_index];
            }
            const Vector samples = access.load(point, *call, is_own);
            return e.type().is_bool() ? vectors.op(Op::clgtb, {samples, Vector::literal(0, 1)}) : samples;
        }
        const std::string &name = e.as<Variable>()->name;
        if (name.starts_with(uniform_prefix)) {
            const int number = std::stoi(name.substr(uniform_prefix.size()));
            return vectors.from_scalar(flow.add({.kind = Node::Kind::uniform, .immediate = number}),
                                       e.type().bytes());
        }
        if (name == point.across && point.lanes > 1) {
            const Vector ramp = Vector::of(
                4, point.lanes, [](int lane, int byte) { return Byte{no_value, byte == 3 ? lane : 0}; });
            return vectors.op(Op::a, {point.of(point.first_lane), ramp});
        }
        if (variables_.contains(name)) {
            return variables_.at(name);
        }
        // The rows that a step has beyond the last repeat it, so that what they read is in the buffers.
        const Vector y = access.along_rows(box(1, 0), Vector::literal(1, 4), point.row);
        return point.of.choose(vectors.op(Op::cgt, {y, box(1, 2)}), box(1, 2), y);
    }

    Vector in_memory(const Vector &value, Type type) {
        return type.is_bool() ? vectors.op(Op::and_, {value.as_mask(1), Vector::literal(1, 1)}) : value;
    }

    [[nodiscard]] Vector in_all_lanes(const Values &channels) const {
        const auto count = static_cast<int>(channels.size());
        return Vector::of(channels[0].size, lanes_ * count,
                          [&](int lane, int byte) { return channels[lane % count].at(lane / count, byte); });
    }

    /// Runs `body` in the definition's loops, from `level` inwards. `running` is carried through them.
    void reduce(const Definition &definition, int level, std::vector<Values> &running, Value gate,
                const std::function<void()> &body) {
        if (level < 0) {
            body();
            return;
        }
        const auto &[name, first, extent] = definition.reduction[level];
        Site site(*this, 0, nullptr, false);
        variables_[name] = site.of(first);
        if (is_const_one(extent)) {
            reduce(definition, level - 1, running, gate, body);
            return;
        }
        const Value count = vectors.scalar(site.of(extent));
        flow.begin(gate != no_value ? flow.op(Op::and_, count, gate) : count);
        variables_[name] = count_from(variables_[name]);
        const auto over_registers = [&](const std::function<Value(Value)> &change) {
            for (Values &values : running) {
                for (int i = 0; i < std::ssize(values); ++i) {
                    const Vector value = stage_.type_of(i).is_bool() ? values[i].as_mask(1) : values[i];
                    std::vector<Value> registers = vectors.registers(value, lanes_);
                    std::ranges::transform(registers, registers.begin(), change);
                    values[i] = vectors.from_registers(registers, value.size, lanes_);
                }
            }
        };
        std::list<Value> carried;
        over_registers([&](Value start) { return carried.emplace_back(flow.carry(start)); });
        reduce(definition, level - 1, running, no_value, body);
        over_registers([&](Value next) {
            const Value value = carried.front();
            carried.pop_front();
            flow.hand_on(value, next);
            return flow.result(value);
        });
        flow.end();
    }

    /// Not 0 in the first word if any lane of any row needs the update.
    Value any_needs(const Definition &update) {
        Value any = flow.word(0);
        for (int row = 0; row < rows_; ++row) {
            Site site(*this, row, nullptr, false);
            for (const Value mask : vectors.registers(site.of(update.predicate), lanes_)) {
                any = flow.op(Op::or_, any, mask);
            }
        }
        return flow.op(Op::clgt, flow.op(Op::orx, any), flow.word(0));
    }

    /// The lanes go across the bits of the word, and gbb gathers their masks.
    void pack_bits(const Update &update, int row, Values &running) {
        const int size = running[0].size;
        const int lanes = std::min(8 * size, quad_bytes);
        Values words(running.size(), Vector::literal(0, size));
        for (int first = 0; first < 8 * size; first += lanes) {
            Site site(*this, row, nullptr, false);
            site.point.across = update.definition.reduction[0].var;
            site.point.first_lane = first;
            site.point.lanes = lanes;
            for (std::size_t i = 0; i < words.size(); ++i) {
                const Vector mask = site.of(update.packed[i]);
                const Vector reversed =
                    Vector::of(1, lanes, [&](int lane, int) { return mask.at(lanes - 1 - lane, 0); });
                const Value bits = flow.op(Op::gbb, vectors.registers(reversed, lanes)[0]);
                for (int byte = 0; byte < lanes / 8; ++byte) {
                    words[i].bytes[size - 1 - (first / 8) - byte] = {bits, 3 - byte};
                }
            }
        }
        for (std::size_t i = 0; i < words.size(); ++i) {
            running[i] = vectors.op(Op::or_, {running[i], words[i]});
        }
    }

    void apply(const Update &update, std::vector<Values> &running) {
        const Definition &definition = update.definition;
        if (!update.packed.empty()) {
            for (int row = 0; row < rows_; ++row) {
                pack_bits(update, row, running[row]);
            }
            return;
        }
        const bool always = is_const_one(definition.predicate);
        const int outermost = static_cast<int>(definition.reduction.size()) - 1;
        reduce(definition, outermost, running, update.is_gated ? any_needs(definition) : no_value, [&] {
            for (int row = 0; row < rows_; ++row) {
                // A predicate on the data leaves the regions as they are.
                Site site(*this, row, &running[row], !always && !reads_any_stage(definition.predicate));
                Values next;
                for (int i = 0; i < std::ssize(definition.values); ++i) {
                    const Expr old = read(stage_.type_of(i), stage_.name, definition.at, i);
                    next.push_back(site.of(always ? definition.values[i]
                                                  : select(definition.predicate, definition.values[i], old)));
                }
                running[row] = next;
            }
        });
    }

    void compute_in_registers() {
        std::vector<std::vector<Values>> results; // By channel, row and value.
        for (const std::vector<Update> &updates : prepared_.channels) {
            std::vector<Values> &running = results.emplace_back(rows_);
            std::ranges::for_each(updates, [&](const Update &update) { apply(update, running); });
        }
        std::list<Site> sites;
        for (int value = 0; value < std::ssize(stage_.types); ++value) {
            // A vector takes all channels at once.
            for (std::size_t first = 0; first < (lanes_ > 1 ? 1 : results.size()); ++first) {
                std::vector<Access::Write> writes;
                for (int row = 0; row < rows_; ++row) {
                    Values channels;
                    for (std::size_t channel = first; channel < (lanes_ > 1 ? results.size() : first + 1);
                         ++channel) {
                        channels.push_back(in_memory(results[channel][row][value], stage_.types[value]));
                    }
                    writes.push_back({&sites.emplace_back(*this, row, nullptr, false).point,
                                      prepared_.channels[first][0].definition.at, in_all_lanes(channels)});
                }
                access.store({stage_.name, value}, writes);
            }
        }
    }

    void update_in_memory(const Definition &definition) {
        std::vector<Values> none;
        reduce(definition, static_cast<int>(definition.reduction.size()) - 1, none, no_value, [&] {
            const bool always = is_const_one(definition.predicate);
            Site site(*this, 0, nullptr, !always);
            Values values;
            for (int i = 0; i < std::ssize(stage_.types); ++i) {
                const Expr old = read(stage_.types[i], stage_.name, definition.at, i);
                const Vector value = site.of(
                    always ? definition.values[i] : select(definition.predicate, definition.values[i], old));
                values.push_back(in_all_lanes({in_memory(value, stage_.types[i])}));
            }
            for (int i = 0; i < std::ssize(values); ++i) {
                access.store({stage_.name, i}, {{&site.point, definition.at, values[i]}});
            }
        });
    }

    const KernelRequest &request_;
    const Stage &stage_;
    Preparation &prepared_;
    int lanes_, rows_;
    Variables variables_;
};

int rows_for(const KernelRequest &request, const Graph &graph, Preparation &prepared, int lanes) {
    if (!request.stage.is_pure() || request.is_flat) {
        return 1;
    }
    if (request.rows != 0) {
        return request.rows;
    }
    Builder trial(request, graph, prepared, lanes, 1);
    trial.build();
    ConstantPool unused;
    int size = 1;
    for (const Block &block : linearise(trial.flow, unused).blocks) {
        size += block.depth >= trial.step_depth ? static_cast<int>(block.operations.size()) : 0;
    }
    int rows = std::min(step_instructions / size, request.is_scalar ? most_rows / 2 : most_rows);
    if (request.definitions.size() > 1) {
        int bytes = request.stage.point_bytes();
        std::ranges::for_each(request.stage.temporaries, [&](Type type) { bytes += type.bytes(); });
        rows = std::min(rows, most_running_registers * quad_bytes /
                                  (bytes * lanes * interleaved_channels(request.stage)));
    }
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(rows, 1))));
}

} // namespace

Kernel build_kernel(const KernelRequest &request, Workshop &workshop) {
    Preparation prepared = prepare(request.stage, request.definitions, workshop.uniforms);
    const int lanes = lanes_for(request);
    const int rows = rows_for(request, workshop.graph, prepared, lanes);
    Builder builder(request, workshop.graph, prepared, lanes, rows);
    builder.build();

    Kernel kernel{.code = compile(builder.flow, workshop.pool),
                  .lanes = lanes,
                  .rows = rows,
                  .arrays = builder.access.arrays,
                  .margin = builder.access.margin,
                  .overrun = (rows - 1) * builder.access.row_factor,
                  .column_cycles = branch_miss_cycles};
    for (const Block &block : kernel.code.blocks) {
        const int within = block.depth - builder.step_depth;
        kernel.step_cycles += within < 0 ? 0 : block.cycles * (within == 0 ? 1 : within * reduction_guess);
        kernel.column_cycles += within == -1 && !request.is_flat ? block.cycles : 0;
    }
    return kernel;
}

} // namespace tilewright::spu
