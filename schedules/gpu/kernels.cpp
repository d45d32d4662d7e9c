#include "schedules/gpu/kernels.h"

#include "generators/error.h"
#include "runtime/hooks.h"
#include "schedules/gpu/ptx.h"

#include <fmt/format.h>

namespace tilewright::gpu {
namespace {

using namespace ir;

Expr special_register(const std::string &name) {
    return Call::make(Int(32), "llvm.nvvm.read.ptx.sreg." + name, {}, Call::Extern);
}

/// With its own bits at the low end.
Expr as_word(const Expr &value) {
    const Type type = value.type();
    return cast<std::uint64_t>(type.is_float() || type.is_handle() ? reinterpret(UInt(type.bits()), value)
                                                                   : value);
}

} // namespace

Expr block_index(int d) {
    return int_variable(fmt::format("block.index.{}", d));
}

Stmt barrier() {
    const int fence = CodeGen_GPU_Dev::MemoryFenceType::Shared;
    return Evaluate::make(Call::make(Int(32), Call::gpu_thread_barrier, {fence}, Call::Intrinsic));
}

Digits::Digits(const Expr &number, Bindings &bindings)
    : rest_(name_it(bindings, unique_name("digits"), cast(UInt(number.type().bits()), number))),
      bindings_(bindings) {}

Expr Digits::next(const Expr &base) {
    if (is_const_one(base)) {
        return 0;
    }
    const Expr divisor = cast(rest_.type(), base);
    const Expr higher = name_it(bindings_, unique_name("digits"),
                                is_const(base) ? rest_ / divisor
                                               : Call::make(rest_.type(), Call::div_round_to_zero,
                                                            {rest_, divisor}, Call::PureIntrinsic));
    const Expr digit = cast<int>(std::exchange(rest_, higher) - (higher * divisor));
    return name_it(bindings_, unique_name("digit"), digit);
}

Expr Digits::rest() const {
    return cast<int>(rest_);
}

Stmt Kernels::launch(const Stmt &body, const Grid &grid) {
    const std::array<std::string, 2> firsts{"block.first_y", "block.first_z"};
    const auto name_of = [](int d) { return block_index(d).as<Variable>()->name; };
    const Bindings place{{thread_number, special_register("tid.x")},
                         {name_of(0), special_register("ctaid.x")},
                         {name_of(1), special_register("ctaid.y") + int_variable(firsts[0])},
                         {name_of(2), special_register("ctaid.z") + int_variable(firsts[1])},
                         {shared_start, special_register(shared_start_register) & -widest_access}};
    Kernel &kernel = kernels_.emplace_back();
    kernel.body = Allocate::make(shared_memory, UInt(8), MemoryType::GPUShared, {0}, const_true(),
                                 with_lets(place, body));

    Closure used;
    used.include(kernel.body);
    for (const std::string &first : firsts) {
        kernel.arguments.emplace_back(first, false, MemoryType::Auto, Int(32), 0);
        used.vars.erase(first);
    }
    for (const auto &[name, buffer] : used.buffers) {
        used.vars[name] = Handle();
    }
    Exprs words;
    for (const auto &[name, type] : used.vars) {
        kernel.arguments.emplace_back(name, type.is_handle(), MemoryType::Auto, type, 0);
        words.push_back(as_word(Variable::make(type, name)));
    }
    if (words.size() > runtime::max_kernel_arguments) {
        throw UsageError(fmt::format("a kernel needs {} arguments, and the limit is {}; split the pipeline",
                                     words.size(), runtime::max_kernel_arguments));
    }
    // As runtime::Launch.
    Exprs fields{Variable::make(Handle(), module)};
    for (const Expr &field :
         {Expr(static_cast<int>(kernels_.size()) - 1), Expr(static_cast<int>(words.size())), grid.blocks[0],
          grid.blocks[1], grid.blocks[2], Expr(grid.threads), grid.shared_bytes}) {
        fields.push_back(cast<std::int64_t>(field));
    }
    return propagate(call_runtime(Int(32), "tw_rt2_cuda_launch", {array_of(fields), array_of(words)}));
}

} // namespace tilewright::gpu
