// Simulated figures of the SPU back end. Each result is held against the processor's before its cycles count.
#include "bench/spu/timeline.h"
#include "cell_spu_backend/host/machine.h"
#include "compiler/back_ends.h"
#include "compiler/files.h"
#include "compiler/pipeline.h"
#include "generators/error.h"
#include "runtime/ops/harris.h"
#include "tools/report_errors.h"

#include <fmt/format.h>
#include <random>

namespace tilewright::bench {
namespace {

using spu::farm;
using spu::seq;

struct Work {
    std::string text;
    int width = 4096, height = 4096;
    int spes = 1;
    Schedule schedule;
    int misalignment = 0; ///< Bytes by which the images start past a line of memory.
    tw_spu_trace *trace = nullptr;
};

/// Packed samples, which start a line unless they are misaligned.
struct Samples {
    Samples(const tw_view &shape, int misalignment)
        : view(shape), size(std::size_t{1} * shape.width * shape.height * tw_type_size(shape.type)),
          bytes(size + (2 * line)) {
        view.data = &bytes[line - (tw_spu_address(bytes.data()) % line) + misalignment];
    }

    template <typename T>
    [[nodiscard]] std::span<T> as() const {
        return {static_cast<T *>(view.data), size / sizeof(T)};
    }

    static constexpr std::size_t line = 128;
    tw_view view;
    std::size_t size;
    std::vector<std::uint8_t> bytes;
};

/// Harris is the one result in floats. Its tolerance is a share of its full scale, which is at least 1.
bool agree(const Samples &a, const Samples &b) {
    return a.view.type == TW_F32
               ? std::ranges::equal(
                     a.as<float>(), b.as<float>(),
                     [](float p, float q) { return std::abs(p - q) <= Harris::info.float_tolerance; })
               : std::ranges::equal(a.as<std::uint8_t>(), b.as<std::uint8_t>());
}

struct Figures {
    double cycles, cycles_a_pixel, dma_stalls;
};

Figures simulate(const Work &work) {
    const Ports ports{{{main_input, {TW_U8, 1}}}, {}};
    const Samples input(tw_image(nullptr, TW_U8, work.width, work.height, 1), work.misalignment);
    std::ranges::generate(input.as<std::uint8_t>(),
                          std::minstd_rand()); // NOLINT(bugprone-random-generator-seed)
    Pipeline plain({.text = work.text});
    std::vector views{input.view, input.view};
    plain.executable(ports, TW_CPU).shape(views);
    const Samples expected(views[1], 0);
    const Samples result(views[1], work.misalignment);
    plain.executable(ports, TW_CPU).run({input.view, expected.view});

    tw_spu_machine machine{.spes = work.spes, .trace = work.trace};
    Pipeline({.text = work.text}, work.schedule)
        .executable(ports, TW_SPU)
        .run({input.view, result.view}, {}, {.stream = &machine});
    if (!agree(result, expected)) {
        throw Error(fmt::format("{} differs between SPEs and the processor", work.text));
    }
    double all = 0;
    double stalled = 0;
    for (const tw_spe_stats &spe : machine.stats.spe) {
        all += static_cast<double>(spe.cycles);
        stalled += static_cast<double>(spe.dma_stall_cycles);
    }
    const auto cycles = static_cast<double>(machine.stats.cycles);
    return {cycles, cycles / work.width / work.height, 100 * stalled / all};
}

double efficiency(const Figures &one, const Figures &eight) {
    return 100 * one.cycles / (8 * eight.cycles);
}

class Report {
public:
    explicit Report(bool limits_only) : limits_only_(limits_only) {}

    int misses = 0;

    void one_spe() {
        fmt::print("Simulated cycles a pixel on one SPE, 1920x1080 u8, DMA included\n");
        for (const auto &[text, limit] : {std::pair{"open(size=3)", 2.},
                                          {"gaussian(size=5)", 2.5},
                                          {"median(size=3)", 3.},
                                          {"harris", 16.}}) {
            const double cycles = simulate({text, 1920, 1080}).cycles_a_pixel;
            show(text, cycles, "", cycles <= limit, fmt::format("at most {}", limit));
            if (!limits_only_) {
                show(
                    "  with rows that are not aligned",
                    simulate({.text = text, .width = 1920, .height = 1080, .misalignment = 4}).cycles_a_pixel,
                    "");
            }
        }
    }

    void harris() {
        fmt::print("\nHarris at 4096x4096, simulated\n");
        const Figures one = simulate({"harris"});
        show("one SPE", one.cycles_a_pixel, "cycles a pixel");
        show("  stalled on DMA", one.dma_stalls, "%", one.dma_stalls < 2, "under 2");
        const Figures farmed = simulate({.text = "harris", .spes = 8});
        show("farm of 8", farmed.cycles_a_pixel, "cycles a pixel");
        show("  stalled on DMA", farmed.dma_stalls, "%", farmed.dma_stalls < 2, "under 2");
        show("  efficiency", efficiency(one, farmed), "%", efficiency(one, farmed) >= 99, "at least 99");
        for (const char *skeleton : {"pipe(seq(harris_dx_rows), seq(harris_dy_rows), seq(harris_dx_columns), "
                                     "seq(harris_dy_columns), seq(harris_gradient), seq(harris_rows), "
                                     "seq(harris_tensor), seq(harris))",
                                     "farm(4, pipe(seq(harris_gradient), seq(harris)))",
                                     "pipe(farm(2, seq(harris_gradient)), farm(6, seq(harris)))"}) {
            if (!limits_only_) {
                const Figures placed = simulate(
                    {.text = "harris", .spes = 8, .schedule = {.spu = {spu::parse_skeleton(skeleton)}}});
                fmt::print("  {}\n", skeleton);
                show("", placed.cycles_a_pixel, "cycles a pixel");
                show("  stalled on DMA", placed.dma_stalls, "%");
                show("  efficiency", efficiency(one, placed), "%");
            }
        }
    }

    void eight_stages() {
        fmt::print("\nEight of gaussian(size=5) at 4096x4096, simulated\n");
        Work work{"gaussian(size=5)"};
        Schedule piped{.spu = {spu::pipe(seq("gaussian"))}};
        Schedule apart;
        for (int stage = 2; stage <= 8; ++stage) {
            work.text += " | gaussian(size=5)";
            apart.placements[piped.spu.skeleton.parts.back().stages[0]] = Placement::whole;
            piped.spu.skeleton.parts.push_back(seq(fmt::format("gaussian#{}", stage)));
        }
        const Figures fused = simulate(work);
        const Figures eight = simulate({.text = work.text, .spes = 8, .schedule = piped});
        show("one SPE, fused", fused.cycles_a_pixel, "cycles a pixel");
        show("pipe of 8", eight.cycles_a_pixel, "cycles a pixel");
        show("  efficiency", efficiency(fused, eight), "%", efficiency(fused, eight) >= 95, "at least 95");
        if (!limits_only_) {
            const Figures in_turn = simulate({.text = work.text, .schedule = apart});
            show("one SPE, one stage after another", in_turn.cycles_a_pixel, "cycles a pixel");
            show("  efficiency of the pipe against that", efficiency(in_turn, eight), "%");
        }
    }

private:
    void show(const std::string &what, double value, const char *unit, bool holds = true,
              const std::string &limit = "") {
        fmt::print("  {:40}{:8.2f} {:15}{}{}\n", what, value, unit, limit, holds ? "" : ": MISSED");
        misses += holds ? 0 : 1;
    }

    bool limits_only_;
};

void draw_trace(const std::string &file) {
    const spu::Skeleton skeleton = farm(2, spu::pipe(seq("erode"), seq("dilate")));
    std::vector<tw_spu_event> events(1 << 16);
    tw_spu_trace trace{.events = events.data(), .capacity = events.size()};
    simulate({.text = "open(size=3)",
              .width = 640,
              .height = 480,
              .spes = 4,
              .schedule = {.spu = {skeleton}},
              .trace = &trace});
    StagedFiles files;
    files.add(file, draw_timeline(trace, 4, "open(size=3) at 640x480 under " + to_text(skeleton)));
    files.commit();
}

int run(const std::vector<std::string> &words) {
    if (words.size() == 2 && words[0] == "--picture") {
        draw_trace(words[1]);
        return 0;
    }
    if (!words.empty() && words != std::vector<std::string>{"--limits-only"}) {
        throw UsageError("give nothing, --limits-only, or --picture FILE.svg");
    }
    Report report(!words.empty());
    report.one_spe();
    report.harris();
    report.eight_stages();
    return report.misses == 0 ? 0 : 1;
}

} // namespace
} // namespace tilewright::bench

int main(int argc, char **argv) {
    return tilewright::report_errors([&] { return tilewright::bench::run({argv + 1, argv + argc}); });
}
