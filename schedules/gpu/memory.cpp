#include "schedules/gpu/memory.h"

#include "schedules/affine.h"
#include "schedules/routine.h"

#include <bit>
#include <fmt/format.h>
#include <numeric>

namespace tilewright::gpu {
namespace {

using namespace ir;

Expr wide(const Expr &e) {
    return cast<std::int64_t>(e);
}

Expr pointer(const std::string &name) {
    return Variable::make(Handle(), name);
}

std::string allocation_name(const Stage &stage, int value) {
    return buffer_name(stage, value) + ".memory";
}

/// Rows and origins are multiples of this many samples, which aligns every value of a Tuple.
int aligned_samples(const Stage &stage) {
    return widest_access / std::ranges::min(stage.types, {}, &Type::bytes).bytes();
}

Bounds from_aligned_column(const Stage &stage, Bounds box) {
    box[0].min = box[0].min / aligned_samples(stage) * aligned_samples(stage);
    return box;
}

/// The samples from the point (0, 0) to the box's first.
Expr offset_of(const Storage &storage, const Bounds &box) {
    Expr offset = make_zero(storage.steps[0].type());
    for (std::size_t d = 0; d < box.size(); ++d) {
        offset += cast(offset.type(), box[d].min) * storage.steps[d];
    }
    return offset;
}

/// The failing hook has said why.
Stmt must_exist(const Expr &memory) {
    return AssertStmt::make(reinterpret<std::uint64_t>(memory) != 0, static_cast<int>(TW_OUT_OF_MEMORY));
}

} // namespace

int channels_of(const Stage &stage, const Bounds &box) {
    const Expr count = stage.kind == Stage::Kind::irregular ? Expr() : fixed_channels(box);
    return count.defined() && !stage.shared_channels.defined()
               ? static_cast<int>(as_const_int(count).value_or(0))
               : 0;
}

bool keeps_planes_together(const Stage &stage, const Bounds &box) {
    return stage.shared_channels.defined() || channels_of(stage, box) > 0;
}

std::string Storage::buffer(int value) const {
    return kind == Kind::shared ? shared_memory : buffer_name(*stage, value) + ".device";
}

Expr Storage::index(const Exprs &at, int value, const Expr &within_row, int bytes) const {
    const auto in_units = [&](const Expr &count, int each) {
        const int shift = std::countr_zero(static_cast<unsigned>(bytes / each));
        return is_const(count) ? simplify(count >> shift) : count >> shift;
    };
    const int sample = stage->types[value].bytes();
    Expr sum = kind == Kind::shared
                   ? in_units(int_variable(shared_start) + starts[value], 1) + in_units(origin, sample)
                   : wide(int_variable(batch_image)) * in_units(batch_step, sample);
    sum = moved.defined() ? sum + moved : sum;
    // Rows that are a constant apart then share all but one addition.
    Expr offsets = make_zero(sum.type());
    for (std::size_t d = 1; d < (channels > 0 ? 2 : at.size()); ++d) {
        const auto [base, offset] = split_offset(at[d]);
        sum += cast(sum.type(), base) * in_units(steps[d], sample);
        offsets += in_units(steps[d], sample) * static_cast<int>(offset);
    }
    const auto [column, offset] = split_offset(within_row);
    return sum + cast(sum.type(), column) + offsets + static_cast<int>(offset);
}

Expr Storage::index(const Exprs &at, int value) const {
    const Expr column = channels > 0 ? (at[0] * channels) + at[2] : at[0] * simplify(cast<int>(steps[0]));
    return index(at, value, fold_coordinates(column), stage->types[value].bytes());
}

Expr Storage::is_aligned(int bytes) const {
    return (int_variable(stage->name + ".misalignment") & (bytes - 1)) == 0;
}

Memory::Memory(const Graph &graph, const Regions &regions) : regions_(regions) {
    for (const Stage &stage : graph.stages) {
        Storage &storage = storage_[stage.name];
        storage.stage = &stage;
        storage.batch_step = wide(0);
        if (stage.image >= 0) {
            storage.channels = channels_of(stage, given_box(stage));
            batch_ = Variable::make(Int(64), stage.name + ".batch");
        } else if (stage.kind == Stage::Kind::computed) {
            storage.channels = channels_of(stage, regions.at(stage.name).stored);
        }
    }
}

void Memory::bind(const Storage &storage, int value, const Expr &data, const Bounds &box, Bindings &host) {
    const Expr before = offset_of(storage, box) * storage.stage->types[value].bytes();
    host.emplace_back(storage.buffer(value), reinterpret(Handle(), reinterpret<std::int64_t>(data) - before));
}

void Memory::receive(const std::string &image, Bindings &host) {
    Storage &storage = storage_.at(image);
    const Stage &stage = *storage.stage;
    storage.kind = Storage::Kind::given;
    storage.batch_step = Variable::make(Int(64), image + ".batch_step");
    const bool interleaved = storage.channels > 0 || stage.shared_channels.defined();
    Expr strides = storage.batch_step;
    storage.steps = {
        wide(stage.shared_channels.defined() ? stage.shared_channels : std::max(storage.channels, 1))};
    for (int d = 1; d < stage.dimensions; ++d) {
        storage.steps.push_back(
            d == 2 && interleaved ? wide(1) : Variable::make(Int(64), fmt::format("{}.step.{}", image, d)));
        strides = d == 2 && interleaved ? strides : strides | storage.steps[d];
    }
    bind(storage, 0, pointer(buffer_name(stage)), given_box(stage), host);
    const Expr bytes =
        (strides * stage.types[0].bytes()) | reinterpret<std::int64_t>(pointer(storage.buffer(0)));
    host.emplace_back(image + ".misalignment", cast<int>(bytes & (widest_access - 1)));
}

Stmt Memory::adopt(const std::string &stage, const Expr &data, const Exprs &steps, Bindings &host) {
    Storage &storage = storage_.at(stage);
    storage.kind = Storage::Kind::packed;
    for (const Expr &step : steps) {
        storage.steps.push_back(name_it(host, unique_name(stage + ".step"), simplify(wide(step))));
    }
    const Expr memory = name_it(host, allocation_name(*storage.stage, 0), data);
    bind(storage, 0, memory,
         storage.stage->is_given() ? given_box(*storage.stage) : regions_.at(stage).stored, host);
    return must_exist(memory);
}

Expr Memory::lay_out(Storage &storage, const Exprs &extents, Type type, Bindings &host) {
    const Stage &stage = *storage.stage;
    const auto name = [&](const Expr &value) {
        return name_it(host, unique_name(stage.name + ".pitch"), simplify(value));
    };
    const bool interleaved = storage.channels > 0 || stage.shared_channels.defined();
    const Expr pixel =
        stage.shared_channels.defined() ? stage.shared_channels : std::max(storage.channels, 1);
    storage.steps.assign(extents.size(), make_one(type));
    storage.steps[0] = cast(type, pixel);
    const int unit = aligned_samples(stage);
    Expr size = cast(type, (max(extents[0], 1) + unit - 1) / unit * unit) * storage.steps[0];
    for (std::size_t d = 1; d < (interleaved ? 2 : extents.size()); ++d) {
        storage.steps[d] = name(size);
        size = storage.steps[d] * cast(type, max(extents[d], 0));
    }
    return name(size);
}

Stmt Memory::allocate(const std::string &stage, const Bounds &stored, Bindings &host) {
    Storage &storage = storage_.at(stage);
    const Bounds box = from_aligned_column(*storage.stage, stored);
    Exprs extents;
    std::ranges::transform(box.bounds, std::back_inserter(extents), extent);
    storage.kind = Storage::Kind::global;
    storage.batch_step = lay_out(storage, extents, Int(64), host);
    std::vector<Stmt> checks;
    for (int value = 0; const Type type : storage.stage->types) {
        const Expr memory = name_it(
            host, allocation_name(*storage.stage, value),
            call_runtime(Handle(), "tw_rt2_cuda_allocate", {storage.batch_step * batch_ * type.bytes()}));
        bind(storage, value++, memory, box, host);
        checks.push_back(must_exist(memory));
    }
    return block(checks);
}

void Memory::share(const std::string &stage, const Exprs &extents, Expr &used, Bindings &host) {
    Storage &storage = storage_.at(stage);
    storage.kind = Storage::Kind::shared;
    const Expr samples = lay_out(storage, extents, Int(64), host);
    // They fit an i32 in any block that is launched.
    for (Expr &step : storage.steps) {
        step = name_it(host, unique_name(stage + ".step"), simplify(cast<int>(step)));
    }
    storage.starts.clear();
    for (const Type type : storage.stage->types) {
        storage.starts.push_back(name_it(host, unique_name(stage + ".start"), simplify(cast<int>(used))));
        used = name_it(host, unique_name(stage + ".end"), simplify(used + (samples * type.bytes())));
    }
}

int Memory::slack(const Stage &stage, const Expr &first, int side) {
    const int unit = aligned_samples(stage);
    return static_cast<int>(as_const_int(simplify(first % unit)).value_or(unit - std::gcd(unit, side)));
}

void Memory::place(const std::string &stage, const Bounds &box, Bindings &block) {
    Storage &storage = storage_.at(stage);
    storage.origin =
        name_it(block, stage + ".origin", -offset_of(storage, from_aligned_column(*storage.stage, box)));
}

void Memory::move(const std::string &stage, const Exprs &origin, Bindings &block) {
    Storage &storage = storage_.at(stage);
    Bounds point;
    std::ranges::transform(origin, std::back_inserter(point.bounds), &Interval::single_point);
    storage.moved = name_it(block, stage + ".moved", offset_of(storage, point));
}

Stmt Memory::release(const std::string &stage) const {
    const Stage &released = *storage_.at(stage).stage;
    std::vector<Stmt> calls;
    for (int value = 0; value < std::ssize(released.types); ++value) {
        calls.push_back(propagate(
            call_runtime(Int(32), "tw_rt2_cuda_release", {pointer(allocation_name(released, value))})));
    }
    return block(calls);
}

Expr Memory::describe(const std::string &stage, int value, const Bounds &box) const {
    const Storage &storage = storage_.at(stage);
    const Expr address = reinterpret<std::int64_t>(pointer(storage.buffer(value))) +
                         (offset_of(storage, box) * storage.stage->types[value].bytes());
    return buffer_argument(address, box, storage.steps, batch_, storage.batch_step);
}

} // namespace tilewright::gpu
