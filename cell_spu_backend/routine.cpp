#include "cell_spu_backend/routine.h"

#include "cell_spu_backend/foresee.h"
#include "runtime/abi.h"
#include "schedules/routine.h"

#include <fmt/format.h>

namespace tilewright::spu {
namespace {

using namespace ir;

Expr wide(const Expr &e) {
    return cast<std::int64_t>(e);
}

/// The bits of a value, in each of its places within 64.
Expr repeated(const Expr &e) {
    const Expr bits =
        e.type().is_bool() ? select(e, UInt(8).max(), 0) : reinterpret(UInt(e.type().bits()), e);
    return cast<std::uint64_t>(bits) * Expr(UINT64_MAX / (UINT64_MAX >> (64 - bits.type().bits())));
}

/// With one word more, since an array cannot be empty.
Expr table_of(Exprs values, Type type) {
    values.push_back(make_zero(type));
    for (Expr &value : values) {
        value = common_subexpression_elimination(cast(type, value));
    }
    return array_of(values);
}

void append_box(Exprs &words, const Bounds &box) {
    for (const auto end : {&Interval::min, &Interval::max}) {
        for (std::size_t d = 0; d < TW_SPU_DIMENSIONS; ++d) {
            words.push_back(d < box.size() ? box[d].*end : 0);
        }
    }
}

/// Where a stage lies in main memory.
struct Storage {
    Exprs origin; ///< The point at the start of each value's buffer.
    Exprs steps;  ///< In samples.
};

class Router {
public:
    Router(Module &module, const Plan &plan, const Knobs &knobs)
        : module_(module), plan_(plan), graph_(plan.graph), knobs_(knobs),
          regions_(regions_of_call(graph_, bindings_)) {
        for (const Stage &stage : graph_.stages) {
            if (stage.is_given() || stage.image >= 0) {
                lay_out_given(stage);
            }
        }
    }

    std::vector<Program> programs;

    Stmt build() { return receive_call(graph_, with_lets(bindings_, from_group(0))); }

private:
    void lay_out_given(const Stage &stage) {
        Storage &storage = storage_[stage.name];
        for (int d = 0; d < stage.dimensions; ++d) {
            storage.origin.push_back(given_box(stage)[d].min);
            if (stage.kind == Stage::Kind::constant) {
                storage.steps.push_back(wide(d < stage.data.dimensions() ? stage.data.dim(d).stride() : 0));
            } else if (d == 0 || (d == 2 && is_interleaved(stage.channels))) {
                storage.steps.push_back(wide(d == 0 ? interleaved_channels(stage) : 1));
            } else {
                storage.steps.push_back(Variable::make(Int(64), fmt::format("{}.step.{}", stage.name, d)));
            }
        }
    }

    /// In planes, with column 0 of every row aligned for DMA.
    Stmt allocate(const Stage &stage, const std::function<Stmt()> &body) {
        const Bounds &box = regions_.at(stage.name).stored;
        const int samples = quad_bytes / std::ranges::min(stage.types, {}, &Type::bytes).bytes();
        Bindings bindings;
        Storage &storage = storage_[stage.name];
        Expr size = wide(1);
        for (std::size_t d = 0; d < box.size(); ++d) {
            const int unit = d == 0 ? samples : 1;
            storage.origin.push_back(box[d].min / unit * unit);
            storage.steps.push_back(size);
            const Expr count = max((box[d].max - storage.origin[d] + unit) / unit * unit, 0);
            size = name_it(bindings, unique_name("spu.step"), simplify(size * count));
        }
        std::vector<Stmt> code;
        for (int value = 0; value < std::ssize(stage.types); ++value) {
            const Expr memory =
                name_it(bindings, buffer_name(stage, value),
                        call_runtime(Handle(), "tw_rt2_allocate", {size * stage.types[value].bytes()}));
            code.push_back(AssertStmt::make(reinterpret<std::uint64_t>(memory) != 0,
                                            static_cast<int>(TW_OUT_OF_MEMORY)));
        }
        code.push_back(body());
        return with_lets(bindings, block(code));
    }

    [[nodiscard]] Expr address(const Stage &stage, int value, const Bounds &box) const {
        const auto &[origin, steps] = storage_.at(stage.name);
        Expr index = wide(0);
        for (std::size_t d = 0; d < box.size(); ++d) {
            index += wide(box[d].min - origin[d]) * steps[d];
        }
        return reinterpret<std::int64_t>(Variable::make(Handle(), buffer_name(stage, value))) +
               (index * stage.types[value].bytes());
    }

    /// A tw_spu_array.
    void describe(Exprs &words, const Stage &stage, int value, bool is_head) const {
        const Region &region = regions_.at(stage.name);
        Bounds box = is_head ? region.definitions.back() : region.stored;
        if (stage.image >= 0 && (!graph_.work_window.empty() || is_head)) {
            box = given_box(stage);
        } else if (interleaved_channels(stage) > 1) {
            box[2] = given_box(stage)[2];
        }
        const bool is_stored = storage_.contains(stage.name);
        words.push_back(is_stored ? address(stage, value, box) : wide(0));
        append_box(words, box);
        for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
            words.push_back(is_stored && d < stage.dimensions
                                ? storage_.at(stage.name).steps[d] * stage.types[value].bytes()
                                : 0);
        }
    }

    /// A tw_spu_work_list.
    [[nodiscard]] Exprs work_list(const Group &group) const {
        Exprs words(offsetof(tw_spu_work_list, window) / sizeof(std::int64_t), 0);
        if (!graph_.work_window.empty()) {
            const Stage &items = graph_[graph_.inputs.back().name()];
            words = {address(items, 0, given_box(items)), extent(given_box(items)[1]),
                     storage_.at(items.name).steps[1] * items.types[0].bytes(),
                     static_cast<int>(graph_.work_window.size())};
        }
        append_box(words, regions_.at(group.heads[0]).stored);
        return words;
    }

    template <typename T>
    Expr embed(const std::vector<T> &data) {
        Buffer<T> buffer(static_cast<int>(data.size()), unique_name("spu_program"));
        std::ranges::copy(data, buffer.data());
        module_.append(buffer);
        return data_of(buffer);
    }

    Stmt launch(const Group &group) {
        CompiledGroup compiled = compile_group(plan_, group, knobs_);
        if (graph_.scalars.empty() && graph_.inputs.size() == 1) {
            // What does not fit for so small an image fits for none, so the error need not wait for a call.
            constexpr int small_side = 16;
            foresee_tiling(graph_, compiled, Estimates(graph_, small_side, small_side), 0);
        }
        programs.push_back(std::move(compiled.program));
        Exprs arrays;
        for (const auto &[stage, value] : compiled.arrays) {
            describe(arrays, graph_[stage], value, group.is_head(stage));
        }
        std::ranges::transform(compiled.uniforms, compiled.uniforms.begin(), repeated);
        return propagate(
            call_runtime(Int(32), "tw_rt2_spu_run",
                         {embed(compiled.plan), embed(compiled.elf), table_of(compiled.numbers, Float(64)),
                          table_of(compiled.uniforms, UInt(64)), table_of(arrays, Int(64)),
                          table_of(work_list(group), Int(64))}));
    }

    Stmt run(const Group &group) {
        const Stage &head = graph_[group.heads[0]];
        if (head.kind != Stage::Kind::irregular) {
            return launch(group);
        }
        return call_irregular(graph_, head, regions_.at(head.name), head.function,
                              [&](const std::string &stage, int value, const Bounds &box) {
                                  return buffer_argument(address(graph_[stage], value, box), box,
                                                         storage_.at(stage).steps);
                              });
    }

    /// Each group's code holds all that follows it, so that its head's memory stays in scope.
    Stmt from_group(std::size_t index) {
        if (index == plan_.groups.size()) {
            return block({});
        }
        const Group &group = plan_.groups[index];
        const auto rest = [&] {
            std::vector code{run(group)};
            for (const std::string &source : group.last_reader_of) {
                for (int value = 0; value < std::ssize(graph_[source].types); ++value) {
                    const Expr memory = Variable::make(Handle(), buffer_name(graph_[source], value));
                    code.push_back(Evaluate::make(call_runtime(Int(32), "tw_rt2_release", {memory})));
                }
            }
            code.push_back(from_group(index + 1));
            return block(code);
        };
        const Stage &head = graph_[group.heads[0]];
        return head.kind == Stage::Kind::output ? rest() : allocate(head, rest);
    }

    Module &module_;
    const Plan &plan_;
    const Graph &graph_;
    const Knobs &knobs_;
    Bindings bindings_;
    Regions regions_;
    std::map<std::string, Storage> storage_;
};

} // namespace

std::vector<Program> add_routine(Module &module, const std::string &name, const Plan &plan,
                                 const Knobs &knobs) {
    Router router(module, plan, knobs);
    const Stmt body = simplify(router.build());
    add_constants(module, plan.graph);
    module.append(LoweredFunc(name, routine_arguments(), body, LinkageType::External));
    return std::move(router.programs);
}

} // namespace tilewright::spu
