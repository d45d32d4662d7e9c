#include "schedules/gpu/bit_planes.h"

#include "schedules/patterns.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

constexpr int byte_bits = 8;

/// Turns `update` into one that reads the stage which this returns.
Stage split_off_bytes(const Stage &stage, Definition &update, const std::string &name) {
    const int per_word = stage.types[0].bytes();
    Stage bytes;
    bytes.name = name;
    bytes.dimensions = stage.dimensions;
    bytes.types.assign(stage.types.size(), UInt(byte_bits));
    Definition packed{.at = update.at, .values = {}, .predicate = const_true(), .reduction = {}};
    for (int value = 0; value < std::ssize(stage.types); ++value) {
        const Expr condition = packed_condition(stage, update, value);
        Expr byte = make_zero(UInt(byte_bits));
        for (int bit = 0; bit < byte_bits; ++bit) {
            const Expr set =
                replace(condition, {{axis_name(0), axis(0) / per_word},
                                    {update.reduction[0].var, (axis(0) % per_word * byte_bits) + bit}});
            byte = byte | select(set, make_const(UInt(byte_bits), 1 << bit), 0);
        }
        packed.values.push_back(byte);

        const Type type = stage.types[value];
        Expr word = read(type, stage.name, update.at, value);
        for (int i = 0; i < per_word; ++i) {
            Exprs at = update.at;
            at[0] = (axis(0) * per_word) + i;
            word = word | (cast(type, read(UInt(byte_bits), name, at, value)) << (i * byte_bits));
        }
        update.values[value] = word;
    }
    update.reduction.clear();
    bytes.definitions = {packed.with_body(share(packed.body()))};
    return bytes;
}

} // namespace

std::vector<std::string> pack_bytes_first(Graph &graph) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < graph.stages.size(); ++i) {
        Stage &stage = graph.stages[i];
        if (!packs_bits(stage)) {
            continue;
        }
        const auto update = std::ranges::find_if(
            stage.definitions, [&](const Definition &definition) { return packs_bits(stage, definition); });
        Stage bytes = split_off_bytes(stage, *update, names.emplace_back(stage.name + ":bytes"));
        graph.stages.insert(graph.stages.begin() + static_cast<std::ptrdiff_t>(i++), std::move(bytes));
    }
    return names;
}

} // namespace tilewright::gpu
