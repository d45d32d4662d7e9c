#include "schedules/x86/registers.h"

#include "schedules/inline.h"
#include "schedules/x86/lanes.h"

namespace tilewright::x86 {
namespace {

using namespace ir;

/// Of one value of a stage: half of AVX-512's registers.
constexpr int most_bytes = 1024;

std::vector<Coordinates> window_of(const Regions &regions, const Stage &stage) {
    return points_of(regions.at(stage.name).stored,
                     most_bytes / std::ranges::max(stage.types, {}, &Type::bytes).bytes());
}

/// Whether it is another stage under a new name, as Halide makes of each input and output.
bool is_alias(const Stage &stage) {
    const Call *call = stage.definitions.size() == 1 ? as_read(stage.definitions[0].values[0]) : nullptr;
    return call != nullptr && std::ranges::all_of(call->args, [d = 0](const Expr &at) mutable {
               return equal(at, axis(d++)) || is_const(at);
           });
}

Stmt store_lanes(const Storage &storage, int value, const Coordinates &first, const Expr &lanes) {
    const Type type = lanes.type();
    const Stmt one =
        storage.store(index_of(storage, Exprs(first.size(), 0), first), value, make_zero(type.element_of()));
    const auto *scalar = one.as<Store>();
    const Expr index = type.is_scalar()
                           ? scalar->index
                           : Ramp::make(scalar->index, make_one(scalar->index.type()), type.lanes());
    return Store::make(scalar->name, cast(scalar->value.type().with_lanes(type.lanes()), lanes), index,
                       scalar->param, const_true(type.lanes()), ModulusRemainder());
}

} // namespace

bool fits_registers(const Graph &graph) {
    const Regions regions =
        infer_regions(graph, graph.all(), output_boxes(graph), [](const Stage &, Bounds box) {
            for (Interval &range : box.bounds) {
                range = {simplify(range.min), simplify(range.max)};
            }
            return box;
        });
    return std::ranges::all_of(graph.stages, [&](const Stage &stage) {
        return stage.is_given() || !regions.contains(stage.name) ||
               (stage.kind != Stage::Kind::irregular && stage.definitions.size() == 1 &&
                !window_of(regions, stage).empty());
    });
}

Habits habits_for_items(const Graph &graph) {
    const auto inlines = [](const Graph &, const Stage &stage, const Uses &uses, const Estimates &estimates) {
        return is_alias(stage) || (uses.consumers.size() == 1 && is_alias(*uses.consumers[0]->stage)) ||
               estimates.points(estimates(uses.needs.at(stage.name))) <= 1;
    };
    return fits_registers(graph) ? Habits{.inlines = inlines} : Habits{};
}

std::optional<Stmt> compute_in_registers(const Graph &graph, const Regions &regions, const Memory &memory,
                                         const Stage &stage, const Definitions &definitions,
                                         int vector_bytes) {
    const Storage &storage = memory[stage.name];
    const std::vector<Coordinates> points = window_of(regions, stage);
    LaneCode code(graph, regions, memory, vector_bytes);
    const Exprs &values = definitions[0].values;
    if (points.empty() || (storage.interleaved && !is_const_one(storage.channels)) ||
        !code.can_make(bundle(values))) {
        return std::nullopt;
    }
    const int full = vector_bytes / std::ranges::min(stage.types, {}, &Type::bytes).bytes();
    std::vector<Stmt> pieces;
    for (const auto &[first, count] : pieces_of(static_cast<int>(points.size()), full)) {
        const Lanes lanes = Lanes(points).subspan(first, count);
        const Exprs vectors = code.make(values, lanes);
        Bindings bindings = std::exchange(code.bindings, {});
        std::vector<Stmt> stores;
        for (int value = 0; value < std::ssize(vectors); ++value) {
            const Expr vector = name_it(bindings, unique_name(stage.name + ".value"), vectors[value]);
            // The rows of an output lie apart.
            for (int start = 0, end = 1; start < count; ++end) {
                if (end == count ||
                    (stage.kind == Stage::Kind::output && lanes[end][0] != lanes[end - 1][0] + 1)) {
                    stores.push_back(store_lanes(storage, value, lanes[start],
                                                 Shuffle::make_slice(vector, start, 1, end - start)));
                    start = end;
                }
            }
        }
        pieces.push_back(with_lets(bindings, block(stores)));
    }
    return with_lets(code.invariants, block(pieces));
}

Stmt clear_registers(const Regions &regions, const Memory &memory, const Stage &stage, int vector_bytes) {
    const std::vector<Coordinates> points = window_of(regions, stage);
    std::vector<Stmt> stores;
    for (int value = 0; const Type type : stage.types) {
        for (const auto &[first, count] :
             pieces_of(static_cast<int>(points.size()), vector_bytes / type.bytes())) {
            stores.push_back(
                store_lanes(memory[stage.name], value, points[first], make_zero(type.with_lanes(count))));
        }
        ++value;
    }
    return block(stores);
}

} // namespace tilewright::x86
