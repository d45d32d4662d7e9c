// Our default and tuned schedules beside those of Halide's autoschedulers, in one table.
#include "bench/schedules/peers.h"
#include "compiler/executable.h"
#include "compiler/files.h"
#include "compiler/schedule_file.h"
#include "generators/error.h"
#include "tools/autotune/builder.h"
#include "tools/autotune/calls.h"
#include "tools/autotune/halide_schedules.h"
#include "tools/autotune/tune.h"
#include "tools/report_errors.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <numeric>

namespace tilewright::bench {
namespace {

namespace fs = std::filesystem;

struct Work {
    std::string name;
    std::string text; ///< Empty for an example, whose generator has its name.
    int channels = 0;
};

std::vector<Work> all_works() {
    return {{"unsharp"},
            {"bilateral_grid"},
            {"local_laplacian"},
            {"interpolate"},
            {"camera"},
            {"multigrid"},
            {"corners", "gray | gaussian(size=5) | harris", 3},
            {"slopes", "soft = gaussian(size=5); u8(abs(soft | sobel(dx=1)) + abs(soft | sobel(dy=1)))", 1},
            {"despeckle", "median(size=3) | open | close", 1},
            {"sharpen", "soft = gaussian(sigma=2); u8(2 * i16(input) - i16(soft))", 3},
            {"coarse_mask", "pyr_down | box(size=5) | pyr_up | threshold(value=100)", 1}};
}

struct Options {
    fs::path folder = "build/tuned";
    std::string only;
    tw_target target = TW_CPU;
    int threads = 0;
    double budget = 0;
    double seconds = 2;
    double patience = 3600;
};

/// The best of each contender's calls, made in turn. The first two are our default and our tuned schedule.
std::vector<double> race(const tune::Subject &subject, const std::vector<std::string> &objects,
                         double seconds) {
    tune::Workspace workspace(subject.job);
    // Halide's threads run in its objects until the process ends.
    static std::vector<std::function<double()>> calls;
    std::string expected;
    for (const std::string &object : objects) {
        if (object.empty()) {
            calls.emplace_back([] { return NAN; });
        } else if (calls.size() < 2) {
            const auto ours = std::make_shared<tune::Loaded>(subject.job, tune::Compiled{object});
            expected = ours->outputs()[0];
            calls.emplace_back([=, &workspace] { return ours->time(workspace); });
        } else {
            const auto peer = std::make_shared<Peer>(subject, object);
            peer->time();
            if (const double difference = peer->difference_from(expected); !(difference < 1e-3)) {
                throw Error(
                    fmt::format("Halide's result differs from ours by {:.2g} of its size", difference));
            }
            calls.emplace_back([=] { return peer->time(); });
        }
    }
    // Each has a run of calls, since another's threads spin for a while after their last.
    constexpr int rounds = 5;
    std::vector<double> best(calls.size(), NAN);
    for (std::size_t i = 0; i < rounds * calls.size() && seconds > 0; ++i) {
        const tune::Clock::time_point start = tune::Clock::now();
        const std::size_t next = i % calls.size();
        for (int call = 0;
             call < 2 || tune::seconds_since(start) < seconds / static_cast<double>(rounds * calls.size());
             ++call) {
            best[next] = std::fmin(best[next], calls[next]());
        }
    }
    return best;
}

/// Kept in the folder, since Adams2019 takes minutes. Past its patience, it searches greedily. Empty if it
/// fails.
std::string peer_object(const Options &options, const Work &work, const tune::Subject &subject,
                        const std::string &autoscheduler) {
    const auto file = [&](bool greedy) {
        return options.folder / fmt::format("{}.{}{}.o", work.name, autoscheduler, greedy ? ".greedy" : "");
    };
    for (const bool greedy : {false, true}) {
        if (!fs::exists(file(false)) && !fs::exists(file(true))) {
            const auto [succeeded, text] =
                tune::Child([&] { return compile_peer(subject, autoscheduler, greedy); },
                            {.seconds = options.patience})
                    .wait();
            if (!succeeded) {
                fmt::print(stderr, "{} fails on {}: {}\n", autoscheduler, work.name, text.substr(0, 200));
                continue;
            }
            StagedFiles files;
            files.add(file(greedy), text);
            files.commit();
        }
    }
    const bool greedy = !fs::exists(file(false));
    const auto [runs, object] = tune::Child(
                                    [&] {
                                        std::string code = read_file(file(greedy));
                                        static Peer peer(subject, code);
                                        peer.time();
                                        return code;
                                    },
                                    {})
                                    .wait();
    if (greedy || !runs) {
        fmt::print("{} on {} {}\n", autoscheduler, work.name,
                   runs ? "searched greedily" : "gave no code that runs");
    }
    return runs ? object : "";
}

std::vector<double> measure(const Options &options, const Work &work) {
    const tune::Options tuning{
        .subject = {.pipeline = work.text,
                    .generator = work.text.empty() ? work.name : "",
                    .input = TILEWRIGHT_SOURCE_DIR "/examples/coffee.png",
                    .size = work.text.empty() ? std::pair{0, 0} : std::pair{1920, 1080},
                    .channels = work.channels,
                    .target = runnable_target(options.target),
                    .threads = options.threads},
        .budget = options.budget,
        .file = options.folder / (work.name + ".json")};
    if (options.budget > 0) {
        fs::remove(tuning.file);
        tune::tune(tuning);
    }
    const tune::Subject subject = tune::read_subject(tuning.subject);
    std::vector<tune::Candidate> ours(1);
    if (fs::exists(tuning.file)) {
        ours.push_back({.schedule = read_schedule(tuning.file).for_pipeline(subject.description)});
    }
    std::vector<std::string> objects;
    for (const tune::Built &built : tune::build(subject, ours, options.patience, false)) {
        objects.push_back(built.failure.empty() ? built.code.object : throw Error(built.failure));
    }
    objects.resize(2);
    for (const std::string &autoscheduler : tune::autoschedulers_for(options.target)) {
        objects.push_back(peer_object(options, work, subject, autoscheduler));
    }
    const auto [succeeded, text] = tune::Child(
                                       [&] {
                                           const std::vector<double> times =
                                               race(subject, objects, options.seconds);
                                           return std::string(reinterpret_cast<const char *>(times.data()),
                                                              times.size() * sizeof(double));
                                       },
                                       {})
                                       .wait();
    if (!succeeded) {
        throw Error(fmt::format("{}: {}", work.name, text));
    }
    std::vector<double> times(objects.size());
    std::memcpy(times.data(), text.data(), text.size());
    return times;
}

int run(int argc, char **argv) {
    Options options;
    CLI::App app("Times our schedules beside those of Halide's autoschedulers.");
    app.add_option("--folder", options.folder,
                   "Keeps the tuned schedules and Halide's code; empty it when any setting changes");
    app.add_option("--only", options.only, "The works whose names hold this");
    app.add_flag_callback("--cuda", [&] { options.target = TW_CUDA; }, "On a GPU, beside Anderson2021");
    app.add_option("--threads", options.threads);
    app.add_option("--tune", options.budget, "First tune each work anew, for this many seconds");
    app.add_option("--seconds", options.seconds, "To time each work for");
    app.add_option("--patience", options.patience, "The most seconds that an autoscheduler may take");
    CLI11_PARSE(app, argc, argv);
    fs::create_directories(options.folder);

    std::string table = fmt::format("{:18}{:>15}{:>10}{:>10}{:>10}{:>10}\n", "ms",
                                    fmt::join(tune::autoschedulers_for(options.target), ""), "default",
                                    "tuned", "default", "tuned");
    for (const bool examples : {true, false}) {
        std::array<double, 2> logs{};
        int count = 0;
        for (const Work &work : all_works()) {
            if (work.text.empty() != examples || work.name.find(options.only) == std::string::npos) {
                continue;
            }
            std::vector<double> times = measure(options, work);
            std::ranges::transform(times, times.begin(), [](double seconds) { return seconds * 1e3; });
            const double peer = std::accumulate(times.begin() + 2, times.end(), double{NAN},
                                                [](double a, double b) { return std::fmin(a, b); });
            table += fmt::format("{:18}{:>15.2f}{:>10.2f}{:>10.2f}{:>9.2f}x{:>9.2f}x\n", work.name,
                                 fmt::join(times.begin() + 2, times.end(), ""), times[0], times[1],
                                 peer / times[0], peer / times[1]);
            logs = {logs[0] + std::log(peer / times[0]), logs[1] + std::log(peer / times[1])};
            ++count;
        }
        if (count > 0) {
            table +=
                fmt::format("geometric mean over the better of Halide's: default {:.2f}x, tuned {:.2f}x\n",
                            std::exp(logs[0] / count), std::exp(logs[1] / count));
        }
    }
    fmt::print("{}", table);
    return 0;
}

} // namespace
} // namespace tilewright::bench

int main(int argc, char **argv) {
    return tilewright::report_errors([&] { return tilewright::bench::run(argc, argv); });
}
