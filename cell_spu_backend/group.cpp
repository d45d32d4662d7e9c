#include "cell_spu_backend/group.h"

#include "cell_spu_backend/emit/dispatcher.h"
#include "cell_spu_backend/emit/kernel.h"
#include "cell_spu_backend/formula.h"
#include "generators/error.h"
#include "schedules/interior.h"

#include <fmt/format.h>

namespace tilewright::spu {
namespace {

using namespace ir;

constexpr int stack_top = local_store_bytes - quad_bytes;
constexpr int beyond_any_point = 1 << 30;

template <typename T>
int count(const std::vector<T> &table) {
    return static_cast<int>(table.size());
}

/// The stage that these definitions copy, if they do nothing else.
std::optional<std::string> copied_stage(const Graph &graph, const Stage &stage,
                                        const Definitions &definitions) {
    const Exprs values = unbundle(resolve_hints(bundle(definitions[0].values)));
    const Call *first = as_read(values[0]);
    if (definitions.size() > 1 || first == nullptr || graph[first->name].types != stage.types) {
        return std::nullopt;
    }
    for (int i = 0; i < count(values); ++i) {
        if (!graph_equal(values[i], read(stage.types[i], first->name, definitions[0].at, i))) {
            return std::nullopt;
        }
    }
    return first->name;
}

/// What the stage reads at the one point where its argument starts.
Boxes needs_of_point(const Graph &graph, Stage stage, const Bounds &box) {
    Definition &definition = stage.definitions[0];
    definition = definition.with_body(replace(
        rewrite(resolve_hints(definition.body()),
                [](const Expr &node) {
                    const Call *branch = Call::as_intrinsic(node, {Call::if_then_else});
                    return branch != nullptr ? select(branch->args[0], branch->args[1], branch->args[2])
                                             : node;
                }),
        {{axis_name(0), box[0].min}, {axis_name(1), box[1].min}}));
    Boxes needs;
    add_needs(graph, stage, {.definitions = {box}, .stored = box}, needs);
    return needs;
}

class GroupCompiler {
public:
    GroupCompiler(const Plan &plan, const Group &group, const Knobs &knobs)
        : graph_(plan.graph), group_(group), knobs_(knobs), workshop_{plan.graph} {
        result_.staffing = staff(plan, group, knobs.skeleton);
        std::set<std::string> sources;
        for (const Stage *stage : plan.stages_of(group)) {
            sources.merge(stage->read_stages());
        }
        for (const Stage &stage : graph_.stages) {
            if (sources.contains(stage.name) && std::ranges::count(group.stages, stage.name) == 0) {
                declare(stage, TW_SPU_SOURCE);
            }
        }
        for (const Stage *stage : plan.stages_of(group)) {
            declare(*stage, group.is_head(stage->name) ? TW_SPU_HEAD : TW_SPU_LOCAL);
        }
        for (const Stage *stage : plan.stages_of(group)) {
            for (const std::string &source : stage->read_stages()) {
                entry(source).readers |= 1 << entry(stage->name).segment;
            }
        }
        for (const Stage *stage : plan.stages_of(group)) {
            define(*stage);
        }
    }

    CompiledGroup finish() {
        link();
        result_.numbers = numbers_.values;
        result_.uniforms = workshop_.uniforms.values;
        head_.numbers = count(result_.numbers);
        head_.uniforms = count(result_.uniforms);
        const auto tile = knobs_.groups.find(group_.heads[0]);
        head_.most_columns =
            tile != knobs_.groups.end() ? tile->second.columns : GroupKnobs::column_candidates.back();
        head_.most_rows = tile != knobs_.groups.end() ? tile->second.rows : GroupKnobs::row_candidates.back();
        head_.teams = result_.staffing.teams;
        head_.segments = count(result_.staffing.workers);
        std::ranges::copy(result_.staffing.workers, head_.workers);

        result_.plan.resize(sizeof head_ / sizeof(std::int32_t));
        head_.stages = append(stages_);
        head_.arrays = append(values_);
        head_.steps = append(steps_);
        head_.bounds = append(bounds_);
        head_.kernels = append(kernels_);
        head_.uses = append(uses_);
        std::memcpy(result_.plan.data(), &head_, sizeof head_);
        return std::move(result_);
    }

private:
    tw_spu_stage &entry(const std::string &stage) { return stages_[numbers_of_stages_.at(stage)]; }

    template <typename T>
    tw_spu_span append(const std::vector<T> &table) {
        const tw_spu_span span{count(result_.plan), count(table)};
        const auto *words = reinterpret_cast<const std::int32_t *>(table.data());
        result_.plan.insert(result_.plan.end(), words, words + (table.size() * sizeof(T) / sizeof *words));
        return span;
    }

    /// The list itself is an input, and has no origin.
    [[nodiscard]] int place_in_item(const Stage &stage) const {
        return stage.kind == Stage::Kind::output && !graph_.work_window.empty() ? stage.image - 1
                                                                                : stage.image;
    }

    void declare(const Stage &stage, tw_spu_role role) {
        if (stage.dimensions > TW_SPU_DIMENSIONS) {
            throw UsageError(
                fmt::format("{} has {} dimensions, and on SPEs a stage may have {}; fold some into one",
                            stage.name, stage.dimensions, int{TW_SPU_DIMENSIONS}));
        }
        numbers_of_stages_[stage.name] = count(stages_);
        tw_spu_stage own{.role = role,
                         .dimensions = stage.dimensions,
                         .image = place_in_item(stage),
                         .channels = interleaved_channels(stage),
                         .granule = quad_bytes / std::ranges::min(stage.types, {}, &Type::bytes).bytes(),
                         .segment = role == TW_SPU_SOURCE ? 0 : result_.staffing.segments.at(stage.name),
                         .copy_of = -1,
                         .arrays = {count(values_), count(stage.types)}};
        stage.name.copy(own.name, sizeof own.name - 1);
        for (int value = 0; value < count(stage.types); ++value) {
            values_.push_back({count(stages_), stage.types[value].bytes()});
            result_.arrays.emplace_back(stage.name, value);
        }
        stages_.push_back(own);
    }

    void define(const Stage &stage) {
        tw_spu_stage &own = entry(stage.name);
        Formula formula(numbers_);
        const auto add_bounds = [&](const std::string &name, const Bounds &box) {
            bounds_.push_back(formula.bounds(numbers_of_stages_.at(name), box));
            return count(bounds_) - 1;
        };
        const Bounds box = Formula::argument(stage.dimensions);
        const Region region = region_of(graph_, stage, box);
        own.stored = add_bounds(stage.name, region.stored);
        own.is_far = static_cast<int>(group_.stages.size() == 1 && reads_far(graph_, stage));
        Boxes needs;
        if (own.is_far != 0) {
            needs = needs_of_point(graph_, stage, box);
        } else {
            add_needs(graph_, stage, region, needs);
        }
        own.needs = {count(bounds_), static_cast<int>(needs.size())};
        for (const auto &[source, needed] : needs) {
            add_bounds(source, needed);
        }

        own.kernels.first = count(kernels_);
        std::array interior{Interval::everything(), Interval::everything()};
        if (stage.is_pure()) {
            interior = add_pure_kernels(stage, own.stored);
        } else {
            for (int i = 0; i < count(stage.definitions); ++i) {
                add_kernel({stage, {stage.definitions[i]}}, add_bounds(stage.name, region.definitions[i]), 0);
            }
        }
        own.kernels.count = count(kernels_) - own.kernels.first;
        for (int d = 0; d < stage.dimensions; ++d) {
            own.scans |= stage.is_pure_in(d) ? 0 : 1 << d;
        }
        for (int d = 0; d < 2; ++d) {
            own.interior[d][0] =
                formula.slot(interior[d].has_lower_bound() ? share(interior[d].min) : -beyond_any_point);
            own.interior[d][1] =
                formula.slot(interior[d].has_upper_bound() ? share(interior[d].max) : beyond_any_point);
        }
        own.steps = {count(steps_), count(formula.steps)};
        std::ranges::copy(formula.steps, std::back_inserter(steps_));
    }

    /// One for the interior, and one each for the columns, the rows and the corners outside it.
    std::array<Interval, 2> add_pure_kernels(const Stage &stage, int bounds) {
        const Interior columns = find_interior(stage.definitions, 0);
        const Interior rows = find_interior(stage.definitions, 1);
        const Interior both = find_interior(columns.definitions, 1);
        const std::array ranges{columns.range, Interval::make_intersection(rows.range, both.range)};
        const std::array parts{&both.definitions, &rows.definitions, &columns.definitions,
                               &stage.definitions};
        const auto knobs = knobs_.stages.find(stage.name);
        for (int outside = 0; outside < 4; ++outside) {
            const bool in_x = outside % 2 == 1;
            const bool in_y = outside / 2 == 1;
            if ((!in_x || !ranges[0].is_everything()) && (!in_y || !ranges[1].is_everything())) {
                add_kernel({stage, *parts[outside], in_x, in_y,
                            outside == 0 && knobs != knobs_.stages.end() ? knobs->second.rows : 0},
                           bounds, outside);
            }
        }
        if (const auto source = copied_stage(graph_, stage, both.definitions)) {
            offer_buffer(entry(stage.name), *source);
        }
        return ranges;
    }

    void offer_buffer(tw_spu_stage &copy, const std::string &name) {
        tw_spu_stage &source = entry(name);
        const int number = numbers_of_stages_.at(name);
        if (copy.role == TW_SPU_LOCAL && copy.readers == 1 << copy.segment && source.channels == 1 &&
            source.copy_of < 0 && std::ranges::count(stages_, number, &tw_spu_stage::copy_of) == 0) {
            copy.copy_of = number;
            source.granule = std::max(source.granule, copy.granule);
        }
    }

    void add_kernel(const KernelRequest &request, int bounds, int outside) {
        const Kernel kernel = build_kernel(request, workshop_);
        const std::string &stage = request.stage.name;
        if (entry(stage).kernels.first == count(kernels_)) {
            result_.notes.push_back({stage, kernel.lanes, kernel.rows, kernel.step_cycles});
        }
        kernels_.push_back({.bounds = bounds,
                            .outside = outside,
                            .lanes = kernel.lanes,
                            .rows = kernel.rows,
                            .uses = {count(uses_), count(kernel.arrays)},
                            .step_cycles = kernel.step_cycles,
                            .column_cycles = kernel.column_cycles});
        for (const auto &[name, value] : kernel.arrays) {
            uses_.push_back(entry(name).arrays.first + value);
        }
        entry(stage).granule = std::max(entry(stage).granule, kernel.lanes);
        head_.margin = std::max(head_.margin, (kernel.margin + quad_bytes - 1) / quad_bytes * quad_bytes);
        head_.overrun = std::max(head_.overrun, kernel.overrun);
        stack_bytes_ = std::max(stack_bytes_, kernel.code.stack_bytes);

        // Stages that compute alike share their code.
        const std::string text = to_listing({.code = to_lines(kernel.code, "kernel"), .entry = "kernel"});
        const auto [known, is_new] = labels_.try_emplace(text, fmt::format("kernel_{}", labels_.size()));
        kernel_labels_.push_back(known->second);
        if (is_new) {
            constexpr std::array where{"", ", left and right of its interior",
                                       ", above and below its interior", ", at its corners"};
            code_.emplace_back(Comment{fmt::format("{}{}: {}x{} points in a step", stage, where[outside],
                                                   kernel.lanes, kernel.rows)});
            std::ranges::copy(to_lines(kernel.code, known->second), std::back_inserter(code_));
        }
    }

    void link() {
        Program &program = result_.program;
        head_.heap_end = stack_top - stack_bytes_;
        program.code = dispatcher(head_.heap_end, workshop_.pool);
        std::ranges::copy(code_, std::back_inserter(program.code));
        program.constants = workshop_.pool.constants;
        program.reservations = {
            {uniforms_label, (count(workshop_.uniforms.values) + 1) * quad_bytes, quad_bytes,
             "What is the same at every point."},
            {boot_label, TW_SPU_BOOT_BYTES, quad_bytes,
             "Later commands and the buffers lie above these, where the host puts them."}};
        const Layout layout = lay_out(program);
        if (layout.bss.end() > head_.heap_end) {
            throw UsageError(fmt::format(
                "the code for {} needs {} bytes of local store, and an SPE has {}; place some of "
                "its stages `whole` in a schedule, or use smaller kernels",
                group_.heads[0], layout.bss.end() + local_store_bytes - head_.heap_end, local_store_bytes));
        }
        const auto address = [&](const std::string &label) {
            return static_cast<int>(layout.labels.at(label));
        };
        std::ranges::transform(routine_labels, head_.routines, address);
        for (int i = 0; i < count(kernels_); ++i) {
            kernels_[i].address = address(kernel_labels_[i]);
        }
        head_.boot = address(boot_label);
        head_.uniform_table = address(uniforms_label);
        head_.heap_start = static_cast<int>(layout.bss.end());
        result_.elf = to_elf(program);
        head_.elf_bytes = count(result_.elf);
    }

    const Graph &graph_;
    const Group &group_;
    const Knobs &knobs_;
    Workshop workshop_;
    Uniforms numbers_;
    CompiledGroup result_;
    std::map<std::string, int> numbers_of_stages_;

    tw_spu_plan head_{};
    std::vector<tw_spu_stage> stages_;
    std::vector<tw_spu_values> values_;
    std::vector<tw_spu_step> steps_;
    std::vector<tw_spu_bounds> bounds_;
    std::vector<tw_spu_kernel> kernels_;
    std::vector<std::int32_t> uses_;

    std::vector<Line> code_;
    std::map<std::string, std::string> labels_; ///< By a kernel's listing.
    std::vector<std::string> kernel_labels_;
    int stack_bytes_ = 0;
};

} // namespace

CompiledGroup compile_group(const Plan &plan, const Group &group, const Knobs &knobs) {
    CompiledGroup result;
    // Selection recurses as deep as the longest chain of instructions.
    run_with_large_stack([&] { result = GroupCompiler(plan, group, knobs).finish(); });
    return result;
}

} // namespace tilewright::spu
