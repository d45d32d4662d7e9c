// Segmentation beside ITK, on SPEs, and as the volume grows.
#include "bench/segment/cases.h"
#include "bench/timing.h"
#include "tests/segment/segmenter.h"
#include "tools/front/options.h"

#include <fmt/format.h>
#include <regex>
#include <sys/resource.h>

namespace tilewright::bench {
namespace {

using test::Segmenter;
using test::view_of;

struct Options {
    std::filesystem::path folder = TILEWRIGHT_SOURCE_DIR "/../shared/data/volumes";
    std::vector<std::string> parts{"memory", "scaling", "itk"};
    std::string cases = ".";
    double itk_seconds = HUGE_VAL;
    int spes = 6;
    tw_context context{.threads = 2};
};

double best_seconds(const std::function<void()> &job) {
    double best = HUGE_VAL;
    for (int run = 0; run < 5; ++run) {
        best = std::min(best, seconds_of(job));
    }
    return best;
}

struct Outcome {
    tw_segment_result result;
    reference::Mask mask;
};

/// From voxels on the host to a mask on the host. All of the cases' voxels are 16-bit integers.
std::function<Outcome()> whole_job(const Case &given, const tw_context &context) {
    return [&given, context,
            shorts = std::vector<std::int16_t>(given.volume.voxels.begin(), given.volume.voxels.end())] {
        Segmenter segmenter(view_of(shorts.data(), TW_I16, given.volume.size), given.volume.spacing, context);
        const tw_segment_result result = segmenter.run(given.growth);
        return Outcome{result, segmenter.mask()};
    };
}

bool beside_itk(const std::vector<Case> &cases, const Options &options) {
    reference::set_itk_threads(options.context.threads);
    fmt::print("\n{:24}{:>10}{:>12}{:>9}{:>10}{:>12}{:>9}{:>10}{:>8}{:>8}\n", "case", "curvature",
               "iterations", "voxels", "ms", "ITK's", "voxels", "ms", "ratio", "Dice");
    bool agrees = true;
    for (const Case &given : cases) {
        Outcome ours;
        const double seconds = best_seconds([&, job = whole_job(given, options.context)] { ours = job(); });
        const reference::Segmented theirs =
            reference::itk_segment(given.volume, given.growth, 0, options.itk_seconds);
        const double dice = reference::dice(ours.mask, theirs.mask);
        agrees &= !theirs.has_stopped || dice >= given.least_dice;
        fmt::print("{:24}{:10}{:12}{:9}{:10.1f}{:12}{:9}{:10.0f}{:8.0f}{}\n", given.name,
                   given.growth.curvature, ours.result.iterations, ours.result.voxels, seconds * 1e3,
                   theirs.iterations, std::ranges::count(theirs.mask, 1), theirs.seconds * 1e3,
                   theirs.seconds / seconds,
                   theirs.has_stopped ? fmt::format("{:8.4f}", dice) : " or more: ITK had not stopped");
        (void)std::fflush(stdout);
    }
    return agrees;
}

void on_spes(const std::vector<Case> &cases, const Options &options) {
    fmt::print(
        "\n{:24}{:>10}{:>12}  simulated ms on {} SPEs; share in DMA stalls; Dice against the processor\n",
        "case", "curvature", "iterations", options.spes);
    for (const Case &given : cases) {
        tw_spu_machine machine{.spes = options.spes};
        const Outcome ours = whole_job(given, {.target = TW_SPU, .stream = &machine})();
        const auto cycles = static_cast<double>(machine.stats.cycles);
        double stalls = 0;
        for (const tw_spe_stats &spe : machine.stats.spe) {
            stalls += static_cast<double>(spe.dma_stall_cycles);
        }
        fmt::print("{:24}{:10}{:12}{:12.1f}{:8.3f}{:8.4f}\n", given.name, given.growth.curvature,
                   ours.result.iterations, cycles / TW_SPU_CYCLES_PER_SECOND * 1e3,
                   stalls / cycles / options.spes, reference::dice(ours.mask, whole_job(given, {})().mask));
        (void)std::fflush(stdout);
    }
}

/// A cube of 16-bit voxels that holds a bright ball.
Segmenter ball_in_cube(int side, double radius, const tw_context &context) {
    std::vector<std::int16_t> voxels(std::size_t{1} * side * side * side);
    for (int row = 0; row < side * side; ++row) {
        const int y = (row % side) - (side / 2);
        const int z = (row / side) - (side / 2);
        const auto half = static_cast<int>(std::sqrt(std::max((radius * radius) - (y * y) - (z * z), 0.0)));
        const int length = 2 * std::min(half, side / 2);
        std::fill_n(&voxels[(std::size_t{1} * row * side) + ((side - length) / 2)], length, 200);
    }
    return {view_of(voxels.data(), TW_I16, {side, side, side}), {1, 1, 1}, context};
}

void scaling(const Options &options) {
    fmt::print("\nA ball of radius 28, grown from a seed in a loaded cube:\n");
    for (const int side : {64, 128, 256, 512}) {
        Segmenter segmenter = ball_in_cube(side, 28, options.context);
        const reference::Growth growth{{{side / 2, side / 2, side / 2}}, 3, 100, 300};
        tw_segment_result result{};
        const double seconds = best_seconds([&] { result = segmenter.run(growth); });
        fmt::print("{:4}^3: {} iterations of {:.0f} us\n", side, result.iterations,
                   seconds / result.iterations * 1e6);
    }
}

/// The front passes every voxel, which is the worst case.
void memory(const Options &options) {
    constexpr int side = 512;
    Segmenter segmenter = ball_in_cube(side, side, options.context);
    const tw_segment_result result = segmenter.run({{{side / 2, side / 2, side / 2}}, 3, 100, 300});
    const reference::Mask mask = segmenter.mask();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("Filling {} voxels of a 512^3 int16 volume took {} MiB of the host's memory\n", result.voxels,
               usage.ru_maxrss / 1024);
}

int run(const Options &options) {
    const auto wants = [&](const char *part) { return std::ranges::count(options.parts, part) > 0; };
    // First, since the figure is the process's peak.
    if (wants("memory")) {
        memory(options);
    }
    if (wants("scaling")) {
        scaling(options);
    }
    if (!wants("itk") && !wants("spu")) {
        return 0;
    }
    std::vector<Case> cases = sample_cases(options.folder);
    std::erase_if(cases, [pattern = std::regex(options.cases)](const Case &given) {
        return !std::regex_search(fmt::format("{} {}", given.name, given.growth.curvature), pattern);
    });
    if (cases.empty()) {
        throw UsageError(fmt::format("no case matches `{}`", options.cases));
    }
    if (wants("spu")) {
        on_spes(cases, options);
    }
    if (wants("itk") && !beside_itk(cases, options)) {
        throw Error("a mask is too far from ITK's");
    }
    return 0;
}

} // namespace
} // namespace tilewright::bench

int main(int argc, char **argv) {
    using namespace tilewright;
    return exit_status_of([&] {
        bench::Options options;
        CLI::App command("Check and time level-set segmentation beside ITK");
        command.add_option("--parts", options.parts, "Default: all but spu")
            ->delimiter(',')
            ->check(CLI::IsMember({"memory", "scaling", "itk", "spu"}));
        command.add_option("--cases", options.cases,
                           "A regular expression for a name and curvature: 'skull 10'");
        command.add_option("--volumes", options.folder, "Default: ../shared/data/volumes");
        command.add_option("--itk-seconds", options.itk_seconds,
                           "Give up on ITK after this long in each case");
        cli::add_choice(command, "--target", options.context.target, target_names, 0, "Default: cpu");
        command.add_option("--threads", options.context.threads, "For both sides (default: 2)")
            ->check(CLI::PositiveNumber);
        command.add_option("--spes", options.spes, "Default: 6")->check(CLI::Range(1, int{TW_MAX_SPES}));
        return cli::parse_and_run(command, argc, argv, [&] { return bench::run(options); });
    });
}
