#include "tools/autotune/trial.h"

#include "generators/error.h"
#include "tools/autotune/calls.h"

#include <algorithm>
#include <fstream>
#include <ranges>

namespace tilewright::tune {
namespace {

using Json = nlohmann::json;

/// A candidate is timed for this long, in at least so many rounds, unless it is this much slower than the
/// reference.
constexpr double trial_seconds = 0.06;
constexpr int fewest_rounds = 3;
constexpr double hopeless = 3;
/// Its checks may take this many times the reference's, and a little more.
constexpr double patience = 6;
constexpr double spare_seconds = 3;

/// Other work on the machine only ever adds time, but the very least may be luck.
double typical(std::vector<double> times) {
    const auto quartile = times.begin() + (std::ssize(times) / 4);
    std::ranges::nth_element(times, quartile);
    return *quartile;
}

/// A program's first call after another's finds the caches and the kept memory cold.
double warm_time(Loaded &program, Workspace &workspace, double usual) {
    constexpr double cold_matters_below = 0.02;
    if (workspace.job.target != TW_SPU && usual < cold_matters_below) {
        program.time(workspace);
    }
    return program.time(workspace);
}

/// The simulator's cycles are the same every time.
bool goes_on(const Job &job, int rounds, Clock::time_point start, double seconds) {
    return job.target == TW_SPU ? rounds == 0 : rounds < fewest_rounds || seconds_since(start) < seconds;
}

Outcome race(const Job &job, Loaded &candidate, const Compiled &compiled_reference, double usual) {
    Workspace workspace(job);
    Loaded reference(job, compiled_reference);
    std::vector<double> own;
    std::vector<double> others;
    std::vector<std::vector<double>> clocks;
    for (const Clock::time_point start = Clock::now();
         goes_on(job, static_cast<int>(own.size()), start, trial_seconds);) {
        own.push_back(warm_time(candidate, workspace, usual));
        const std::vector<double> ticks = candidate.clocks();
        clocks.resize(ticks.size());
        for (std::size_t i = 0; i < ticks.size(); ++i) {
            clocks[i].push_back(ticks[i]);
        }
        others.push_back(job.target == TW_SPU && usual > 0 ? usual : warm_time(reference, workspace, usual));
        if (own.size() > 1 && std::ranges::min(own) > hopeless * std::ranges::min(others)) {
            break;
        }
    }
    Outcome outcome{.failure = "", .time = typical(own), .reference_time = typical(others), .clocks = {}};
    std::ranges::transform(clocks, std::back_inserter(outcome.clocks), typical);
    return outcome;
}

} // namespace

std::string processor_name() {
    std::ifstream facts("/proc/cpuinfo");
    std::string line;
    while (std::getline(facts, line) && !line.starts_with("model name")) {
    }
    return line.substr(std::min(line.find(": ") + 2, line.size()));
}

Trials::Trials(const Job &job, Compiled reference) : job_(job), reference_(std::move(reference)) {
    const Clock::time_point start = Clock::now();
    const Child::Result result = Child(
                                     [&] {
                                         Loaded program(job, reference_);
                                         program.outputs();
                                         const auto results = program.results();
                                         const auto digests = std::views::values(results);
                                         return Json{{"results", std::vector(digests.begin(), digests.end())},
                                                     {"time", race(job, program, reference_, 0).time}}
                                             .dump();
                                     },
                                     {})
                                     .wait();
    if (!result.succeeded) {
        throw Error("the default schedule cannot be timed: " + result.text);
    }
    const Json json = Json::parse(result.text);
    expected_ = json["results"];
    reference_time_ = json["time"];
    usual_seconds_ = seconds_since(start);
}

Outcome Trials::attempt(const Compiled &candidate) {
    const Child::Result result =
        Child(
            [&] {
                Loaded program(job_, candidate);
                for (std::size_t i = 0; const auto &[call, given] : program.results()) {
                    if (given != expected_[i++]) {
                        throw Error("its result is wrong for " + call);
                    }
                }
                return Json(race(job_, program, reference_, reference_time_)).dump();
            },
            {.seconds = (patience * usual_seconds_) + spare_seconds})
            .wait();
    if (!result.succeeded) {
        return {.failure = result.text};
    }
    // The machine's speed may drift, but a reference that other work held up must not flatter the candidate.
    constexpr double most_drift = 1.05;
    Outcome outcome = Json::parse(result.text);
    reference_time_ = std::min(reference_time_, outcome.reference_time);
    outcome.reference_time = std::min(outcome.reference_time, most_drift * reference_time_);
    return outcome;
}

std::vector<double> Trials::compare(const std::vector<Compiled> &finalists, double seconds) const {
    const Child::Result result =
        Child(
            [&] {
                Workspace workspace(job_);
                std::vector programs{Loaded(job_, reference_)};
                for (const Compiled &finalist : finalists) {
                    programs.emplace_back(job_, finalist);
                }
                std::vector<std::vector<double>> times(programs.size());
                for (const Clock::time_point start = Clock::now();
                     goes_on(job_, static_cast<int>(times[0].size()), start, seconds);) {
                    // Each round starts with another, so that none always follows the same.
                    for (std::size_t i = 0, first = times[0].size(); i < programs.size(); ++i) {
                        const std::size_t next = (first + i) % programs.size();
                        times[next].push_back(warm_time(programs[next], workspace, reference_time_));
                    }
                }
                std::vector<double> typicals;
                for (std::vector<double> ratios : times) {
                    std::ranges::transform(ratios, times[0], ratios.begin(), std::divides());
                    std::ranges::sort(ratios);
                    typicals.push_back(ratios[ratios.size() / 2] * typical(times[0]));
                }
                return Json(typicals).dump();
            },
            {.seconds = seconds + (static_cast<double>(finalists.size() + 1) *
                                   ((patience * usual_seconds_) + spare_seconds))})
            .wait();
    if (!result.succeeded) {
        throw Error("the finalists cannot be timed: " + result.text);
    }
    return Json::parse(result.text);
}

} // namespace tilewright::tune
