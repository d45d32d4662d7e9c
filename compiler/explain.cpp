#include "compiler/explain.h"

#include "cell_spu_backend/foresee.h"
#include "compiler/back_ends.h"
#include "compiler/formats.h"
#include "generators/values.h"
#include "runtime/names.h"
#include "schedules/gpu/planning.h"
#include "schedules/gpu/updates.h"
#include "schedules/x86/kernel.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

using namespace ir;

std::string in_units(double bytes) {
    return bytes >= 0x1p20 ? fmt::format("{:.1f} MiB", bytes / 0x1p20)
                           : fmt::format("{:.1f} KiB", bytes / 0x1p10);
}

/// The stages into whose samples floating-point arithmetic on pixels has gone.
std::set<std::string> inexact_stages(const Graph &graph) {
    std::set<std::string> from_pixels;
    std::set<std::string> inexact;
    for (const Stage &stage : graph.stages) {
        Contains reads_pixels([&](const Expr &node) {
            return as_read(node) != nullptr && from_pixels.contains(as_read(node)->name);
        });
        Contains rounds([&](const Expr &node) {
            return as_read(node) != nullptr ? inexact.contains(as_read(node)->name)
                                            : node.type().is_float() && reads_pixels(node);
        });
        const auto any = [&](Contains &test) {
            return std::ranges::any_of(stage.definitions,
                                       [&](const Definition &d) { return test(d.body()); });
        };
        if (any(rounds)) {
            inexact.insert(stage.name);
        }
        if (stage.kind == Stage::Kind::input || any(reads_pixels)) {
            from_pixels.insert(stage.name);
        }
    }
    return inexact;
}

std::string arguments(const Algorithm &algorithm, const Graph &graph) {
    const std::set<std::string> inexact = inexact_stages(graph);
    std::string text;
    for (const Stage &stage : graph.stages) {
        if (stage.image < 0) {
            continue;
        }
        text += fmt::format("  {}: {}", stage.name,
                            describe({sample_type(stage.types[0]).value_or(TW_U8), stage.channels}));
        if (stage.kind == Stage::Kind::output && stage.types[0].is_float()) {
            text += "; float, within the tolerances that `tilewright ops` gives";
        } else if (stage.kind == Stage::Kind::output) {
            text += inexact.contains(stage.name)
                        ? "; rounded from floats, so it may differ where their tolerance spans a rounding"
                        : "; exact, the same bytes on every target";
        }
        text += '\n';
    }
    for (const Algorithm::Scalar &scalar : algorithm.scalars) {
        text += fmt::format("  ${}: {}\n", scalar.name, scalar.help);
    }
    return text;
}

/// How a back end describes its own part of a plan.
struct Words {
    std::function<std::string(const Group &)> group;
    std::function<std::string(const Group &, const Stage &)> stage;
    std::function<double(const Group &)> near_bytes; ///< Of a group's fused stages.
    const char *near_memory;
    std::string loops;
};

std::string groups(const Plan &plan, const Words &words) {
    std::string text;
    for (int number = 0; const Group &group : plan.groups) {
        text += fmt::format("  {}. {}\n", ++number, words.group(group));
        for (const Stage *stage : plan.stages_of(group)) {
            std::vector<std::string> types;
            std::ranges::transform(stage->types, std::back_inserter(types), name_of);
            if (stage->kind != Stage::Kind::irregular) {
                text += fmt::format("       {} ({}): {}\n", stage->name, fmt::join(types, ", "),
                                    words.stage(group, *stage));
            }
        }
    }
    return text + fmt::format("  inlined: {}\n", fmt::join(plan.inlined, ", "));
}

class LoopPrinter : public IRVisitor {
public:
    std::string text;

private:
    using IRVisitor::visit;

    void nest(const std::string &line, const Stmt &body) {
        text += fmt::format("{:{}}{}\n", "", 2 * ++depth_, line);
        body.accept(this);
        --depth_;
    }

    void visit(const ProducerConsumer *stage) override { nest(stage->name, stage->body); }

    void visit(const For *loop) override {
        const auto count = as_const_int(loop->extent);
        if (count == 1) {
            loop->body.accept(this);
            return;
        }
        const std::string name =
            starts_with(loop->name, "r.") ? "term" : split_string(loop->name, ".").back();
        const char *kind = loop->for_type == ForType::Vectorized ? "in a vector, " : "";
        nest(fmt::format("{}for each {}{}", loop->for_type == ForType::Parallel ? "in parallel, " : kind,
                         replace_all(name, "_", " "), count ? fmt::format(" of {}", *count) : ""),
             loop->body);
    }

    int depth_ = 0;
};

Words x86_words(const Plan &plan, tw_target target, const x86::Knobs &given, const Estimates &estimates) {
    const x86::Knobs knobs = x86::complete(given, plan, target);
    LoopPrinter loops;
    x86::loop_nest(plan, knobs).accept(&loops);
    return {.group =
                [=](const Group &group) {
                    const auto found = knobs.groups.find(group.heads[0]);
                    return found == knobs.groups.end()
                               ? "irregular stage " + group.heads[0]
                               : fmt::format(
                                     "fused group, in tiles of up to {} columns of {}, {} rows a step",
                                     found->second.tile_width, group.heads[0], found->second.step_rows);
                },
            .stage =
                [=](const Group &group, const Stage &stage) {
                    const auto [lanes, rows] = knobs.stages.at(stage.name);
                    return fmt::format("{}, register tile {}x{}",
                                       group.is_head(stage.name) ? "stored whole" : "sliding window", lanes,
                                       rows);
                },
            .near_bytes =
                [&, knobs](const Group &group) {
                    const auto [tile_width, step_rows] = knobs.groups.at(group.heads[0]);
                    return x86::window_bytes(plan, group, estimates, tile_width, step_rows);
                },
            .near_memory = "sliding windows for each thread",
            .loops = fmt::format("Loop nest for {}\n{}\n", target_names[target], loops.text)};
}

Words cuda_words(const Plan &plan, const gpu::Knobs &given, const Estimates &estimates) {
    const gpu::Knobs knobs = gpu::complete(given, plan);
    const gpu::Sides sides = gpu::sides_of(plan.graph);
    const Regions regions = estimates.regions_of_call(plan.graph);
    return {.group =
                [=, &plan, &estimates](const Group &group) {
                    const Stage &head = plan.graph[group.heads[0]];
                    const bool on_device = sides.device.contains(head.name) && !gpu::is_table(head);
                    if (head.kind == Stage::Kind::irregular) {
                        return fmt::format("irregular stage {}, on the {}", head.name,
                                           on_device ? "device" : "host");
                    }
                    if (!on_device || gpu::runs_by_updates(plan, group, estimates, regions)) {
                        return std::string(on_device ? "a kernel for each definition"
                                                     : "on the host, for a table");
                    }
                    const auto [columns, rows, threads] = knobs.groups.at(head.name);
                    return fmt::format(
                        "fused group, one kernel in blocks of {} threads and {}x{} points of {}", threads,
                        columns, rows, head.name);
                },
            .stage =
                [=](const Group &group, const Stage &stage) {
                    const auto [columns, rows, unroll] = knobs.stages.at(stage.name);
                    return fmt::format("{}, register tile {}x{}",
                                       group.is_head(stage.name) ? "stored whole" : "shared memory", columns,
                                       rows);
                },
            .near_bytes =
                [&, knobs](const Group &group) { return gpu::shared_bytes(plan, group, knobs, estimates); },
            .near_memory = "shared memory for each block",
            .loops = ""};
}

Words spu_words(const Plan &plan, const spu::Knobs &knobs, const Estimates &estimates, int spes) {
    std::map<std::string, std::string> groups;
    std::map<std::string, std::string> stages;
    std::map<std::string, double> bytes;
    for (const Group &group : plan.groups) {
        const std::string &head = group.heads[0];
        if (plan.graph[head].kind == Stage::Kind::irregular) {
            groups[head] = fmt::format("irregular stage {}, on the host", head);
            continue;
        }
        const spu::CompiledGroup compiled = spu::compile_group(plan, group, knobs);
        const tw_spu_tiling tiling = spu::foresee_tiling(plan.graph, compiled, estimates, spes);
        bytes[head] = static_cast<double>(tiling.bytes);
        groups[head] = fmt::format(
            "fused group, in tiles of {}x{} of {}, on {} SPE{} with {} bytes of local store", tiling.size[0],
            tiling.size[1], head, tiling.spes, tiling.spes == 1 ? "" : "s", tiling.bytes);
        for (const auto &[stage, lanes, rows, cycles] : compiled.notes) {
            const std::string segment =
                compiled.staffing.workers.size() == 1
                    ? ""
                    : fmt::format(" of seq {}", compiled.staffing.segments.at(stage) + 1);
            stages[stage] =
                fmt::format("{}{}, register tile {}x{}",
                            group.is_head(stage) ? "stored whole" : "local store", segment, lanes, rows);
        }
    }
    return {.group = [=](const Group &group) { return groups.at(group.heads[0]); },
            .stage = [=](const Group &, const Stage &stage) { return stages.at(stage.name); },
            .near_bytes = [=](const Group &group) { return bytes.at(group.heads[0]); },
            .near_memory = "local store on each SPE",
            .loops = fmt::format("Skeleton\n  {}\n\n", to_text(knobs.skeleton))};
}

std::string memory(const Plan &plan, const Words &words, const Estimates &estimates) {
    const Regions regions = estimates.regions_of_call(plan.graph);
    const auto whole_bytes = [&](const std::string &name) {
        const Stage &stage = plan.graph[name];
        return stage.kind == Stage::Kind::output
                   ? 0
                   : estimates.points(regions.at(name).stored) * stage.point_bytes();
    };
    std::string text;
    double live = 0;
    double peak = 0;
    double windows = 0;
    for (const Group &group : plan.groups) {
        const std::string &head = group.heads[0];
        const bool irregular = plan.graph[head].kind == Stage::Kind::irregular;
        if (const double bytes = whole_bytes(head); bytes > 0) {
            text += fmt::format("  {}: {}{}\n", head, in_units(bytes),
                                irregular ? ", and the stage's own work space" : "");
            peak = std::max(peak, live += bytes);
        }
        if (!irregular) {
            windows = std::max(windows, words.near_bytes(group));
        }
        for (const std::string &source : group.last_reader_of) {
            live -= whole_bytes(source);
        }
    }
    return text + fmt::format("  at most {} at once, and {} of {}\n", in_units(peak), in_units(windows),
                              words.near_memory);
}

std::string explain_variant(const Algorithm &algorithm, tw_target target, const Schedule &schedule, int width,
                            int height, int spes) {
    const std::vector variants{algorithm};
    const Plan plan = plan_variants(variants, {target}, schedule)[0].plan;
    const Estimates estimates(plan.graph, width, height);
    const Words words = [&] {
        if (target == TW_SPU) {
            return spu_words(plan, schedule.spu, estimates, spes);
        }
        return target == TW_CUDA ? cuda_words(plan, schedule.gpu, estimates)
                                 : x86_words(plan, target, schedule.x86, estimates);
    }();
    return fmt::format("Arguments\n{}\nPlan\n{}\n{}Memory at {}x{}, beside the arguments\n{}",
                       arguments(algorithm, plan.graph), groups(plan, words), words.loops, width, height,
                       memory(plan, words, estimates));
}

} // namespace

std::string explain(const std::vector<Algorithm> &variants, tw_target target, const Schedule &schedule,
                    int width, int height, int spes) {
    check_schedule(schedule, variants, {target});
    std::vector<std::string> texts;
    for (const Algorithm &variant : variants) {
        const std::string title =
            variants.size() == 1
                ? ""
                : fmt::format("Variant {} of {}; the open parameters and sizes of a call choose one\n\n",
                              texts.size() + 1, variants.size());
        texts.push_back(title + explain_variant(variant, target, schedule, width, height, spes));
    }
    return fmt::to_string(fmt::join(texts, "\n"));
}

} // namespace tilewright
