#include "schedules/x86/storage.h"

#include "runtime/abi.h"
#include "schedules/routine.h"

#include <fmt/format.h>

namespace tilewright::x86 {
namespace {

using namespace ir;

constexpr int cache_line = 64;

Expr wide(const Expr &e) {
    return cast<std::int64_t>(e);
}

/// Tells Halide that the buffer is aligned only to its samples.
Parameter foreign(const Storage &storage) {
    const Stage &stage = *storage.stage;
    return stage.image >= 0 || stage.is_given() ? Parameter(stage.types[0], true, 1, stage.name)
                                                : Parameter();
}

void lay_out_given(Storage &storage) {
    const Stage &stage = *storage.stage;
    if (stage.dimensions == 3 && is_interleaved(stage.channels)) {
        storage.channels = stage.channels;
    }
    storage.interleaved = storage.channels.defined();
    for (int d = 0; d < stage.dimensions; ++d) {
        storage.origin.push_back(given_box(stage)[d].min);
        if (stage.kind == Stage::Kind::constant) {
            storage.steps.push_back(wide(d < stage.data.dimensions() ? stage.data.dim(d).stride() : 0));
        } else if (d == 0) {
            storage.steps.push_back(wide(storage.interleaved ? storage.channels : 1));
        } else if (d == 2 && storage.interleaved) {
            storage.steps.push_back(wide(1));
        } else {
            storage.steps.push_back(Variable::make(Int(64), fmt::format("{}.step.{}", stage.name, d)));
        }
    }
}

std::function<Stmt(const Stmt &)> in_working_memory(const Storage &storage, const Expr &samples,
                                                    Bindings bindings) {
    std::vector<Stmt> checks;
    for (int value = 0; const Type type : storage.stage->types) {
        const Expr memory = name_it(bindings, storage.buffer(value++),
                                    call_runtime(Handle(), "tw_rt2_allocate", {samples * type.bytes()}));
        checks.push_back(
            AssertStmt::make(reinterpret<std::uint64_t>(memory) != 0, static_cast<int>(TW_OUT_OF_MEMORY)));
    }
    return [=](const Stmt &body) { return with_lets(bindings, block({block(checks), body})); };
}

} // namespace

std::string Storage::buffer(int value) const {
    return buffer_name(*stage, value);
}

Expr Storage::index(const Exprs &at) const {
    // The part that varies along a row stays in 32 bits, where Halide finds the strides of vectors. Constant
    // offsets go outside it, where it finds the loads that lie together.
    const auto [base, offset] = split_offset(at[0]);
    Expr column = base * (interleaved ? channels : cast<int>(steps[0]));
    Expr row = wide(row_mask.defined() ? at[1] & row_mask : at[1] - origin[1]) * steps[1] -
               wide(origin[0]) * steps[0];
    Expr constant = Expr(offset) * steps[0];
    Expr chosen = wide(0);
    for (std::size_t d = 2; d < at.size(); ++d) {
        if (!interleaved && Contains([](const Expr &node) { return node.as<Load>() != nullptr; })(at[d])) {
            // Planes that data choose stay a term of their own, which neighbouring gathers share.
            const auto [plane, further] = split_offset(at[d]);
            chosen += wide(plane) * steps[d];
            constant += (Expr(further) - wide(origin[d])) * steps[d];
        } else if (!interleaved) {
            row += wide(at[d] - origin[d]) * steps[d];
        } else if (is_const(at[d])) {
            constant += wide(at[d]);
        } else {
            column += at[d];
        }
    }
    return is_const(chosen) ? wide(column) + row + constant : chosen + (wide(column) + row + constant);
}

Expr Storage::load(const Exprs &at, int value) const {
    return ir::load(stage->types[value], buffer(value), index(at), foreign(*this));
}

Stmt Storage::store(const Expr &index, int value, const Expr &sample) const {
    return ir::store(buffer(value), index, sample, foreign(*this));
}

Memory::Memory(const Plan &plan, const Regions &regions)
    : estimates_(plan.graph), typical_(estimates_.regions_of_call(plan.graph)) {
    // Channels stay together for consumers that treat them all alike, and otherwise go to planes.
    std::set<std::string> planar;
    for (auto stage = plan.graph.stages.rbegin(); stage != plan.graph.stages.rend(); ++stage) {
        Storage &storage = storage_[stage->name];
        storage.stage = &*stage;
        storage.channels = stage->shared_channels;
        if (stage->is_given() || stage->kind == Stage::Kind::output) {
            lay_out_given(storage);
        } else if (storage.channels.defined()) {
            storage.interleaved = true;
        } else if (storage.channels = fixed_channels(regions.at(stage->name).stored);
                   storage.channels.defined()) {
            storage.interleaved = is_const_one(storage.channels) ||
                                  (stage->kind == Stage::Kind::computed && !planar.contains(stage->name));
        }
        for (const Definition &definition : stage->definitions) {
            for (const Call *call : definition.reads()) {
                if (!storage.interleaved || stage->kind == Stage::Kind::irregular || call->args.size() != 3 ||
                    !equal(call->args[2], axis(2))) {
                    planar.insert(call->name);
                }
            }
        }
    }
}

std::function<Stmt(const Stmt &)> Memory::allocate(const std::string &stage, const Bounds &box,
                                                   const Expr &ring_rows) {
    Storage &storage = storage_.at(stage);
    Bindings bindings;
    const auto name = [&](const char *what, const Expr &value) {
        return name_it(bindings, unique_name(fmt::format("{}.{}", stage, what)), simplify(value));
    };
    storage.origin.clear();
    std::ranges::transform(box.bounds, std::back_inserter(storage.origin), &Interval::min);
    if (ring_rows.defined()) {
        // Columns that are multiples of a vector's length start cache lines.
        storage.origin[0] = name("origin", box[0].min / cache_line * cache_line);
        storage.row_mask = name("mask", ring_rows - 1);
    }

    const Expr pixel = storage.interleaved ? storage.channels : 1;
    storage.steps.assign(box.size(), wide(1));
    storage.steps[0] = wide(pixel);
    // Rows are an odd number of cache lines, so that a column's samples fall into different sets of the
    // cache.
    const int line = cache_line / std::ranges::min(storage.stage->types, {}, &Type::bytes).bytes();
    const Expr samples = max(box[0].max - storage.origin[0] + 1, 1) * pixel;
    Expr size = name("pitch",
                     wide(select(samples < line, samples, ((samples + line - 1) / line / 2 * 2 + 1) * line)));
    for (std::size_t d = 2; d < box.size() && !storage.interleaved; ++d) {
        storage.steps[d] = size;
        size = name("pitch", size * max(extent(box[d]), 0));
    }
    storage.steps[1] = size;
    size *= ring_rows.defined() ? ring_rows : max(extent(box[1]), 0);
    return in_working_memory(storage, size, bindings);
}

std::function<Stmt(const Stmt &)> Memory::allocate_densely(const std::string &stage, const Bounds &box,
                                                           std::int64_t &stack_left) {
    Storage &storage = storage_.at(stage) = {.stage = storage_.at(stage).stage};
    Expr size = wide(1);
    for (const Interval &range : box.bounds) {
        storage.origin.push_back(range.min);
        storage.steps.push_back(simplify(size));
        size = simplify(size * max(extent(range), 0));
    }
    const std::int64_t bytes = as_const_int(size).value_or(INT32_MAX) * storage.stage->point_bytes();
    if (bytes > stack_left) {
        return [around = in_working_memory(storage, size, {}), done = release(stage)](const Stmt &body) {
            return around(block({body, done}));
        };
    }
    stack_left -= bytes;
    return [storage, count = static_cast<int>(bytes / storage.stage->point_bytes())](Stmt body) {
        for (int value = 0; const Type type : storage.stage->types) {
            body = on_stack(storage.buffer(value++), type, count, body);
        }
        return body;
    };
}

void Memory::move(const std::string &image, const Exprs &origin) {
    std::ranges::transform(storage_.at(image).origin, origin, storage_.at(image).origin.begin(),
                           std::minus());
}

Stmt Memory::release(const std::string &stage) const {
    const Storage &storage = storage_.at(stage);
    std::vector<Stmt> calls;
    for (int value = 0; value < std::ssize(storage.stage->types); ++value) {
        calls.push_back(Evaluate::make(
            call_runtime(Int(32), "tw_rt2_release", {Variable::make(Handle(), storage.buffer(value))})));
    }
    return block(calls);
}

double Memory::columns_outside(const std::string &stage, const Interval &range) const {
    const Interval &all = typical_.at(stage).stored[0];
    const Interval inside = Interval::make_intersection(all, range);
    return estimates_.points(Bounds({all})) - estimates_.points(Bounds({inside}));
}

Expr Memory::flatten(const Expr &e) const {
    return rewrite(e, [&](const Expr &node) {
        const Call *call = as_read(node);
        return call != nullptr ? storage_.at(call->name).load(call->args, call->value_index) : node;
    });
}

Expr Memory::describe(const std::string &stage, int value, const Bounds &box) const {
    const Storage &storage = storage_.at(stage);
    Exprs first;
    std::ranges::transform(box.bounds, std::back_inserter(first), &Interval::min);
    return buffer_argument(reinterpret<std::int64_t>(Variable::make(Handle(), storage.buffer(value))) +
                               storage.index(first) * storage.stage->types[value].bytes(),
                           box, storage.steps);
}

} // namespace tilewright::x86
